/** What a name can mean at a place in a query. */
import { distance } from "fastest-levenshtein";
import type { Attribute, Expression, Plan, Select, Typed, Udf } from "../tree/index.js";
import { AnalysisException, type SqlSettings, sparkIdentifier, sparkString } from "../types/index.js";

/** What the session knows. */
export interface Catalog extends SqlSettings {
  /** A view, a table or a variable. The parts of the name come as they were written. */
  table(name: readonly string[]): Plan | undefined;
  /** For suggestions. */
  tableNames(): readonly string[];
  udf?(name: string): Udf | undefined;
}

export interface Context {
  readonly catalog: Catalog;
  /** The tables of the enclosing WITH clauses, by their names in lower case. */
  readonly tables: ReadonlyMap<string, Plan>;
  /** In a subquery, the scope around it. */
  readonly outer?: Scope;
  /** How many expressions have been resolved, and how many are being resolved, for the limits on both. */
  readonly work: { count: number; depth: number };
}

/** Columns that are searched together. Two of one name in a layer are ambiguous. */
export interface Layer {
  readonly attributes: readonly Attribute[];
  /**
   * `hidden` columns, such as the keys of a USING join, need a qualifier. `lateral` ones are earlier aliases. `sorted`
   * ones are the items as ORDER BY sees them: a name that two of them have is left to the next layer.
   */
  readonly role?: "hidden" | "lateral" | "lambda" | "sorted";
}

export interface Scope {
  readonly context: Context;
  /** The plans whose columns a star stands for. */
  readonly inputs: readonly Plan[];
  /** In the order in which they are searched. Those after the first match are never computed. */
  layers(): Iterable<Layer>;
  readonly windows?: Select["windows"];
  /** The keys of the grouping sets, for `grouping` and `grouping_id`. */
  readonly groupingKeys?: readonly Typed[] | "not yet known";
  /** Gives an expression another meaning than the layers would. */
  readonly override?: (expression: Expression) => Typed | undefined;
}

export function sameName(a: string, b: string): boolean {
  return a === b || a.toLowerCase() === b.toLowerCase();
}

/** Whether `written` is the attribute's qualifier, or the end of it. */
export function isQualifiedBy({ qualifier = [] }: Attribute, written: readonly string[]): boolean {
  const offset = qualifier.length - written.length;
  return offset >= 0 && written.every((part, index) => sameName(part, qualifier[offset + index]));
}

export function quoted(...parts: readonly string[]): string {
  return parts.map(sparkIdentifier).join(".");
}

/** The same scope with layers before and after its own. */
export function withLayers(scope: Scope, before: readonly Layer[], after: readonly Layer[] = []): Scope {
  return {
    ...scope,
    *layers() {
      yield* before;
      yield* scope.layers();
      yield* after;
    },
  };
}

const SUGGESTIONS = 5;

/** A sentence that offers the candidates nearest to `name`, or nothing if there are none. */
export function suggest(name: readonly string[], candidates: readonly (readonly string[])[]): string {
  const wanted = name.join(".").toLowerCase();
  const scored = candidates.map((parts) => ({
    text: quoted(...parts),
    score: distance(wanted, parts.slice(-name.length).join(".").toLowerCase()),
  }));
  const nearest = [...new Set(scored.sort((a, b) => a.score - b.score).map(({ text }) => text))].slice(0, SUGGESTIONS);
  if (nearest.length === 0) return "";
  return ` Did you mean ${nearest.length > 1 ? "one of " : ""}${nearest.join(", ")}?`;
}

export function unresolvedColumn(name: readonly string[], candidates: readonly Attribute[]): AnalysisException {
  const spelled = candidates.map((column) => [...(name.length > 1 ? (column.qualifier ?? []) : []), column.name]);
  const subclass = candidates.length === 0 ? "WITHOUT_SUGGESTION" : "WITH_SUGGESTION";
  const isNear = (column: Attribute): boolean =>
    2 * distance(column.name.toLowerCase(), name[0].toLowerCase()) <= name[0].length;
  const mayBeText = name.length === 1 && candidates.length > 0 && !candidates.some(isNear);
  const asText = mayBeText ? ` If it is text, put it in quotes: ${sparkString(name[0])}.` : "";
  const detail = `A column with name ${quoted(...name)} cannot be resolved.${suggest(name, spelled)}${asText}`;
  return new AnalysisException(`UNRESOLVED_COLUMN.${subclass}`, detail);
}

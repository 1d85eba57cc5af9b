/** The items of a SELECT: their names, and the plans that compute them once any grouping is done. */
import {
  type Attribute,
  atPlace,
  attributesOf,
  type Computed,
  contains,
  type Expression,
  findAll,
  idsOf,
  isAggregate,
  isGenerator,
  isWindowed,
  makePlan,
  mapOperands,
  newAttribute,
  type Place,
  type Plan,
  type Typed,
  type TypedCall,
} from "../tree/index.js";
import { AnalysisException, type ArrayType, type SqlSettings, type StructType } from "../types/index.js";
import { computed, extract, generate, kept, prepare, project } from "./build.js";
import { expandStar } from "./columns.js";
import { nestedGenerator, resolve } from "./expressions.js";
import { columnName } from "./names.js";
import { type Scope, withLayers } from "./scope.js";

/** One column of the result. Its expression may use the attributes of earlier items. */
export interface Item extends Computed {
  readonly at?: Place;
  /** Whether it has an alias, by which later items and GROUP BY can name it. */
  readonly isAliased?: boolean;
  /** Whether it is computed only for ORDER BY. */
  readonly isSortKey?: boolean;
}

/** A generator among the items. Each of its columns is an item that refers to it. */
export interface Generated {
  readonly call: TypedCall;
  readonly columns: readonly Attribute[];
}

export interface Items {
  readonly items: readonly Item[];
  readonly generators: readonly Generated[];
}

export function resolveItems(written: readonly Expression[], outerScope: Scope): Items {
  const { catalog } = outerScope.context;
  const items: Item[] = [];
  const generators: Generated[] = [];
  const aliases: Attribute[] = [];
  const scope = withLayers(outerScope, [], [{ attributes: aliases, role: "lateral" }]);
  for (const expression of written) {
    const { at } = expression;
    if (expression.kind === "star") {
      for (const column of expandStar(expression, outerScope)) items.push({ ...unaliased(column, catalog), at });
      continue;
    }
    const names = expression.kind === "alias" ? expression.names : undefined;
    const typed = resolve(withoutAlias(expression), scope);
    if (expression.kind === "bound") {
      items.push(unaliased(typed, catalog));
      continue;
    }
    atPlace(at, () =>
      checkAliasUse(
        typed,
        isGenerator(typed) ? items.filter((item) => item.isAliased).map((item) => item.attribute) : aliases,
      ),
    );
    if (isGenerator(typed)) {
      const columns = atPlace(at, () => generatedColumns(typed, names));
      generators.push({ call: typed, columns });
      items.push(...columns.map((column) => ({ ...kept(column), at })));
      aliases.push(...columns);
      continue;
    }
    atPlace(at, () => {
      if (contains(typed, isGenerator)) throw nestedGenerator();
      // Resolving the alias itself rejects several names.
      if (names !== undefined && names.length !== 1) resolve(expression, scope);
    });
    const name = names?.[0] ?? nameThroughCasts(expression);
    const column = name === undefined ? unaliased(typed, catalog) : computed(name, typed);
    items.push({ attribute: column.attribute, expression: typed, at, isAliased: names !== undefined });
    if (names !== undefined) aliases.push(column.attribute);
  }
  return { items, generators };
}

export function withoutAlias(expression: Expression): Expression {
  return expression.kind === "alias" ? withoutAlias(expression.child) : expression;
}

/** A column passes through with its id and its qualifier. */
export function unaliased(expression: Typed, settings: SqlSettings): Computed {
  if (expression.kind === "reference" && expression.label === undefined) return kept(expression.attribute);
  const [child] =
    expression.kind === "call" && expression.resolved.definition.names[0] === "cast" ? expression.args : [];
  return computed(columnName(child?.kind === "reference" ? child : expression, settings), expression);
}

/** With the DataFrame API, a name survives any number of casts. In SQL it survives one. */
function nameThroughCasts(expression: Expression): string | undefined {
  if (expression.kind !== "cast" || expression.at !== undefined) return undefined;
  const { child } = expression;
  if (child.kind === "alias") return child.names[0];
  if (child.kind === "bound") return child.attribute.name;
  return child.kind === "column" && child.parts.length === 1 ? child.parts[0] : nameThroughCasts(child);
}

function checkAliasUse(expression: Typed, aliases: readonly Attribute[]): void {
  for (const part of findAll([expression], (node) => isAggregate(node) || isWindowed(node) || isGenerator(node))) {
    const ids = idsOf(aliases);
    const used = attributesOf([part]).find(({ id }) => ids.has(id));
    if (used === undefined) continue;
    const place = isAggregate(part) ? "AGGREGATE_FUNC" : isWindowed(part) ? "WINDOW" : "GENERATOR";
    const detail = `The alias \`${used.name}\` cannot be used in an aggregate, a window or a generator of its own SELECT.`;
    throw new AnalysisException(`UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_${place}`, detail);
  }
}

export function generatedColumns(call: TypedCall, names?: readonly string[], qualifier?: string[]): Attribute[] {
  const { fields } = (call.type as ArrayType).element as StructType;
  if (names !== undefined && names.length !== fields.length) {
    const detail = `The generator gives ${fields.length} columns, and has ${names.length} names.`;
    throw new AnalysisException("UDTF_ALIAS_NUMBER_MISMATCH", detail);
  }
  return fields.map(({ name, type }, index) => newAttribute(names?.[index] ?? name, type, qualifier));
}

/** A plan whose columns are the items. As in Spark, windows see the rows that generators make. */
export function computeItems(plan: Plan, { items, generators }: Items): Plan {
  const generated = generators.reduce((input, { call, columns }) => generate(input, call, false, columns), plan);
  const start = { input: generated, expressions: items.map(({ expression }) => expression) };
  const { input, expressions } = extract(start, isWindowed, (below, parts, results) => {
    const { input, expressions: calls } = prepare(below, parts);
    return makePlan({ kind: "window", calls }, [input], [...input.output, ...results]);
  });
  return projectInOrder(
    input,
    items.map(({ attribute }, index) => ({ attribute, expression: expressions[index] })),
  );
}

/** A column that later ones use is computed once, in a projection below theirs. */
function projectInOrder(plan: Plan, columns: readonly Computed[]): Plan {
  let input = plan;
  const final = [...columns];
  const waiting = new Map<number, number>();
  for (const [index, column] of columns.entries()) {
    const isNeeded = waiting.size > 0 && attributesOf([column.expression]).some(({ id }) => waiting.has(id));
    if (isNeeded) {
      input = project(input, [
        ...input.output.map(kept),
        ...[...waiting.values()].map((position) => columns[position]),
      ]);
      for (const position of waiting.values()) final[position] = kept(columns[position].attribute);
      waiting.clear();
    }
    const isNew = column.expression.kind !== "reference" || column.expression.attribute.id !== column.attribute.id;
    if (isNew) waiting.set(column.attribute.id, index);
  }
  return project(input, final);
}

/** The expression with the attributes of items replaced by what they compute. */
export function inlineItems(node: Typed, items: readonly Item[]): Typed {
  if (node.kind !== "reference") return mapOperands(node, (operand) => inlineItems(operand, items));
  const index = items.findIndex(({ attribute }) => attribute.id === node.attribute.id);
  return index < 0 ? node : inlineItems(items[index].expression, items.slice(0, index));
}

/** Resolves the names of columns, the columns of particular frames, and stars. */
import {
  type Attribute,
  atPlace,
  type BoundColumn,
  type ColumnName,
  distinctAttributes,
  idsOf,
  memoize,
  type Plan,
  reference,
  type Star,
  type Typed,
} from "../tree/index.js";
import { AnalysisException, type SqlSettings, type StructType } from "../types/index.js";
import { hiddenColumns, visibleInputs } from "./reach.js";
import { isQualifiedBy, type Layer, quoted, type Scope, sameName, unresolvedColumn } from "./scope.js";
import { fieldOf, namedStruct, typedCall } from "./typed.js";

/** Functions that may be written without parentheses, where no column has their name. */
const BARE_FUNCTIONS = new Set(["current_date", "current_timestamp", "current_user", "session_user", "user"]);

interface Match {
  readonly attribute: Attribute;
  /** The parts of the name that follow the column's own. */
  readonly fields: readonly string[];
}

export function resolveColumn({ parts }: ColumnName, scope: Scope): Typed {
  const { catalog, outer } = scope.context;
  const found = findColumn(parts, scope) ?? (outer && findColumn(parts, outer));
  if (found !== undefined) return found;
  if (parts.length === 1 && BARE_FUNCTIONS.has(parts[0].toLowerCase())) return typedCall(parts[0], [], catalog);
  const [first] = scope.layers();
  throw unresolvedColumn(parts, [...first.attributes, ...scope.inputs.flatMap((input) => input.output)]);
}

export function findColumn(parts: readonly string[], scope: Scope): Typed | undefined {
  for (const layer of scope.layers()) {
    const match = matchName(parts, layer);
    if (match === undefined) continue;
    const { attribute, fields } = match;
    const labels = { lambda: "namedlambdavariable()", lateral: `lateralAliasReference(${attribute.name})` };
    const label = layer.role === "lambda" || layer.role === "lateral" ? labels[layer.role] : undefined;
    const start: Typed = { kind: "reference", type: attribute.type, attribute, label };
    return fields.reduce<Typed>((value, field) => fieldOf(value, field, scope.context.catalog), start);
  }
  return undefined;
}

/** As in Spark, `a.b` is first the column b of a table a, and then the field b of a column a. */
export function matchName(parts: readonly string[], { attributes, role }: Layer): Match | undefined {
  for (let position = parts.length - 1; position >= (role === "hidden" ? 1 : 0); position--) {
    const [qualifier, name] = [parts.slice(0, position), parts[position]];
    const candidates = distinctAttributes(
      attributes.filter((attribute) => sameName(attribute.name, name) && isQualifiedBy(attribute, qualifier)),
    );
    if (candidates.length === 1) return { attribute: spelled(candidates[0], name), fields: parts.slice(position + 1) };
    if (candidates.length === 0 || role === "sorted") continue;
    const options = candidates.map((candidate) => quoted(...(candidate.qualifier ?? []), candidate.name)).join(", ");
    const errorClass = role === "lateral" ? "AMBIGUOUS_LATERAL_COLUMN_ALIAS" : "AMBIGUOUS_REFERENCE";
    throw new AnalysisException(errorClass, `Reference ${quoted(...parts)} is ambiguous. It could be: ${options}.`);
  }
  return undefined;
}

/** A result shows a column's name in the letter case in which the query wrote it. */
function spelled(attribute: Attribute, name: string): Attribute {
  return attribute.name === name ? attribute : { ...attribute, name };
}

export function resolveBound(column: BoundColumn, scope: Scope): Typed {
  const { name } = column.attribute;
  const candidates = boundCandidates(column, scope);
  if (candidates.length === 1) return reference(spelled(candidates[0], name));
  if (candidates.length === 0) {
    const detail = `The column ${quoted(name)} belongs to another DataFrame, or was dropped or replaced since.`;
    throw new AnalysisException("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT", detail);
  }
  const remedy = `Give each side an alias, as in df.alias("a"), and write F.col("a.${name}").`;
  throw new AnalysisException("AMBIGUOUS_COLUMN_REFERENCE", `${quoted(name)} is on both sides of a join. ${remedy}`);
}

const outputById = memoize(({ output }: Plan) => new Map(output.map((attribute) => [attribute.id, attribute])));

/** The columns in scope that a frame's column has become. There are two if the frame was joined with itself. */
export function boundCandidates(column: BoundColumn, scope: Scope): Attribute[] {
  // `withColumn` names every column of its input in this way, so each must be found at once.
  const isOnFrame = scope.inputs.length === 1 && scope.inputs[0] === column.plan;
  const own = isOnFrame ? outputById(column.plan).get(column.attribute.id) : undefined;
  if (own !== undefined) return [own];
  const ids = new Set(traceColumn(column, scope.inputs) ?? [column.attribute.id]);
  for (const reachable of [scope, scope.context.outer]) {
    for (const { attributes } of reachable?.layers() ?? []) {
      const found = distinctAttributes(attributes.filter(({ id }) => ids.has(id)));
      if (found.length > 0) return found;
    }
  }
  return [];
}

/** The ids that the column has above `inputs`. Undefined if its frame is not below them. */
function traceColumn({ plan: frame, attribute }: BoundColumn, inputs: readonly Plan[]): number[] | undefined {
  const isRenewal = (plan: Plan): boolean => plan.kind === "project" && plan.renews === true;
  const through: (plan: Plan) => number[] | undefined = memoize((plan) => {
    if (plan === frame) return [attribute.id];
    if (plan.depth <= frame.depth) return undefined;
    const ids = among(visibleInputs(plan));
    if (ids === undefined || !isRenewal(plan)) return ids;
    return plan.output.filter((_, index) => ids.includes(plan.inputs[0].output[index].id)).map(({ id }) => id);
  });

  function among(sides: readonly Plan[]): number[] | undefined {
    if (sides.length < 2) return sides.length === 0 ? undefined : through(sides[0]);
    // The frame itself goes before a side that was only made from it.
    const direct = sides.filter((side) => side === frame || (isRenewal(side) && side.inputs[0] === frame));
    const holding = (direct.length > 0 ? direct : sides).filter((side) => through(side) !== undefined);
    if (holding.length === 0) return undefined;
    return holding.flatMap((side) => {
      const given = idsOf([...side.output, ...hiddenColumns(side)]);
      return (through(side) as number[]).filter((id) => given.has(id));
    });
  }
  return among(inputs);
}

export function expandStar(star: Star, scope: Scope): Typed[] {
  return atPlace(star.at, () => {
    const all = starColumns(star, scope);
    return star.except === undefined ? all : withoutColumns(all, star.except, scope);
  });
}

function starColumns({ plan, target }: Star, scope: Scope): Typed[] {
  if (plan !== undefined)
    return plan.output.map((attribute) => resolveBound({ kind: "bound", plan, attribute }, scope));
  const visible = scope.inputs.flatMap((input) => input.output);
  if (target === undefined) return visible.map(reference);
  const qualified = [...scope.inputs.flatMap(hiddenColumns), ...visible].filter((one) => isQualifiedBy(one, target));
  if (qualified.length > 0) return qualified.map(reference);
  const struct = findColumn(target, scope);
  if (struct?.type.kind === "struct") return fieldsOf(struct, scope.context.catalog);
  const { outer } = scope.context;
  if (struct === undefined && outer !== undefined) return starColumns({ kind: "star", target }, outer);
  throw new AnalysisException(
    "CANNOT_RESOLVE_STAR_EXPAND",
    `${quoted(...target)} is neither a table nor a struct here.`,
  );
}

function fieldsOf(struct: Typed, settings: SqlSettings): Typed[] {
  return (struct.type as StructType).fields.map(({ name }) => fieldOf(struct, name, settings));
}

function withoutColumns(columns: readonly Typed[], except: readonly ColumnName[], scope: Scope): Typed[] {
  // The fields that `s.*` gives are matched by name as columns are.
  const attributes = columns.map((column, id) => ({
    ...(column.kind === "reference" ? column.attribute : { name: column.name as string, type: column.type }),
    id,
  }));
  const paths = except.map(({ parts, at }) =>
    atPlace(at, () => {
      const match = matchName(parts, { attributes });
      if (match === undefined) throw unresolvedColumn(parts, attributes);
      return match;
    }),
  );
  return columns.flatMap((column, id) => {
    const own = paths.filter(({ attribute }) => attribute.id === id).map(({ fields }) => fields);
    return withoutFields(column, attributes[id].name, own, scope.context.catalog);
  });
}

/** The value without the fields at `paths`. An empty path leaves out the value itself. */
function withoutFields(value: Typed, name: string, paths: (readonly string[])[], settings: SqlSettings): Typed[] {
  if (paths.length === 0) return [value];
  if (paths.some((path) => path.length === 0)) {
    if (paths.length === 1) return [];
    throw new AnalysisException("EXCEPT_OVERLAPPING_COLUMNS", `EXCEPT names ${quoted(name)} more than once.`);
  }
  if (value.type.kind !== "struct") {
    throw new AnalysisException("EXCEPT_NESTED_COLUMN_INVALID_TYPE", `${quoted(name)} is not a struct.`);
  }
  // This rejects a field that does not exist.
  for (const [field] of paths) fieldOf(value, field, settings);
  const kept = fieldsOf(value, settings).flatMap((field) => {
    const inner = paths.filter(([first]) => sameName(first, field.name as string)).map((path) => path.slice(1));
    return withoutFields(field, field.name as string, inner, settings);
  });
  const struct = namedStruct(
    kept.map((field) => [field.name as string, field]),
    settings,
  );
  return [{ ...struct, name }];
}

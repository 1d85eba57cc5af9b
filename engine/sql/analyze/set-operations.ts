/** UNION, INTERSECT and EXCEPT, by position or by name. */
import { makePlan, newAttribute, type Plan, reference, type SetOperation, type Typed } from "../tree/index.js";
import {
  AnalysisException,
  commonType,
  containsType,
  type DataType,
  innerTypes,
  isNested,
  type SqlSettings,
  type StructField,
  sameType,
  structType,
  typeSql,
  unsupported,
} from "../types/index.js";
import { castColumns, computed, kept, project } from "./build.js";
import { quoted, sameName, suggest } from "./scope.js";
import { checkComparable } from "./steps.js";
import { fieldOf, namedStruct, typedCall } from "./typed.js";

/** Types are widened pair by pair, from the left. Inputs that need no further widening share one plan. */
export function analyzeSetOperation(operation: SetOperation, inputs: readonly Plan[], settings: SqlSettings): Plan {
  const combine = (run: Plan[]): Plan => (run.length === 1 ? run[0] : setPlan(operation, run));
  let run = [inputs[0]];
  for (let next of inputs.slice(1)) {
    if (operation.byName !== undefined) {
      const [left, right] = alignByName(combine(run), next, operation.byName.allowMissing, settings);
      [run, next] = [[left], right];
    }
    const types = commonTypes(operation, run[0], next);
    if (!run[0].output.every(({ type }, index) => sameType(type, types[index]))) {
      run = [castColumns(combine(run), types, settings)];
    }
    run.push(castColumns(next, types, settings));
  }
  return combine(run);
}

function setPlan({ operator, all }: SetOperation, inputs: readonly Plan[]): Plan {
  const [{ output }] = inputs;
  if (operator !== "union" || !all) checkComparable(output);
  // A column that the first input gives twice may have two different values in the others.
  const seen = new Set<number>();
  const columns = output.map((column) => {
    if (seen.has(column.id)) return newAttribute(column.name, column.type, column.qualifier);
    seen.add(column.id);
    return column;
  });
  return makePlan({ kind: "setOperation", operator, all }, inputs, columns);
}

function commonTypes({ operator }: SetOperation, left: Plan, right: Plan): DataType[] {
  const keyword = operator.toUpperCase();
  if (left.output.length !== right.output.length) {
    const detail = `${keyword} has ${left.output.length} columns on its left and ${right.output.length} on its right.`;
    throw new AnalysisException("NUM_COLUMNS_MISMATCH", detail);
  }
  return left.output.map(({ name, type }, index) => {
    const other = right.output[index].type;
    const common = commonType([type, other]) ?? (differOnlyInNames(type, other) ? type : undefined);
    if (common !== undefined) return common;
    const detail = `${keyword} cannot combine ${typeSql(type)} with ${typeSql(other)} in the column ${quoted(name)}.`;
    throw new AnalysisException("INCOMPATIBLE_COLUMN_TYPE", detail);
  });
}

function differOnlyInNames(a: DataType, b: DataType): boolean {
  if (!isNested(a) || a.kind !== b.kind) return sameType(a, b);
  const [inner, others] = [innerTypes(a), innerTypes(b)];
  return inner.length === others.length && inner.every((type, index) => differOnlyInNames(type, others[index]));
}

/** Both plans with the same columns in the same order. The fields of structs are matched by name too. */
function alignByName(left: Plan, right: Plan, allowMissing: boolean, settings: SqlSettings): Plan[] {
  const fields = mergeFields(left.output, right.output, allowMissing);
  return [left, right].map((plan) => {
    const columns = fields.map((field) => {
      const column = plan.output.find(({ name }) => sameName(name, field.name));
      const value = reshape(column && reference(column), field.type, settings);
      return value.kind === "reference" ? kept(value.attribute) : computed(field.name, value);
    });
    return project(plan, columns);
  });
}

function mergeFields(
  left: readonly StructField[],
  right: readonly StructField[],
  allowMissing: boolean,
): StructField[] {
  for (const side of [left, right]) {
    const repeated = side.find((field, index) => side.findIndex(({ name }) => sameName(name, field.name)) < index);
    if (repeated)
      throw new AnalysisException("COLUMN_ALREADY_EXISTS", `Two columns are named ${quoted(repeated.name)}.`);
  }
  const merged = left.map(({ name, type }) => {
    const other = right.find((field) => sameName(field.name, name))?.type;
    if (other === undefined && !allowMissing) {
      const nearest = suggest(
        [name],
        right.map((field) => [field.name]),
      );
      const detail = `The right side of the union has no column ${quoted(name)}.${nearest}`;
      throw new AnalysisException("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", detail);
    }
    if (type.kind !== "struct" || other?.kind !== "struct") return { name, type };
    return { name, type: structType(mergeFields(type.fields, other.fields, allowMissing)) };
  });
  const added = right.filter((field) => !left.some(({ name }) => sameName(name, field.name)));
  if (added.length === 0 || allowMissing) return [...merged, ...added];
  throw new AnalysisException("NUM_COLUMNS_MISMATCH", `Only the right side of the union has ${quoted(added[0].name)}.`);
}

/** The value with its structs' fields in the order of `shape`. What it lacks is NULL. */
function reshape(value: Typed | undefined, shape: DataType, settings: SqlSettings): Typed {
  if (value === undefined) return { kind: "literal", type: shape, value: null };
  const { type } = value;
  if (sameType(type, shape)) return value;
  if (type.kind !== "struct" || shape.kind !== "struct") {
    const hasStructs = containsType(type, ({ kind }) => kind === "struct");
    if (!hasStructs || commonType([type, shape]) !== undefined) return value;
    throw unsupported("A union by name of arrays or maps whose structs have different fields");
  }
  const fields = shape.fields.map((field) => {
    const isPresent = type.fields.some(({ name }) => sameName(name, field.name));
    return [
      field.name,
      reshape(isPresent ? fieldOf(value, field.name, settings) : undefined, field.type, settings),
    ] as const;
  });
  return typedCall("case", [typedCall("isnotnull", [value], settings), namedStruct(fields, settings)], settings);
}

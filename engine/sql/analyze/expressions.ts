/** Resolves an expression in a scope. What a function takes and gives is left to the table of functions. */
import { type Argument, findFunction, resolveCall } from "../functions/index.js";
import {
  attributesOf,
  type Call,
  contains,
  type Expression,
  idsOf,
  isAggregate,
  isGenerator,
  isWindowed,
  type Lambda,
  newAttribute,
  pointAt,
  type SortKey,
  type Typed,
  type TypedCall,
  type TypedLambda,
  variesByRow,
} from "../tree/index.js";
import { AnalysisException, type DataType, INT, isOrderable, typeSql, unsupported } from "../types/index.js";
import { expandStar, resolveBound, resolveColumn } from "./columns.js";
import { expressionName } from "./names.js";
import { type Scope, sameName, withLayers } from "./scope.js";
import { resolveSpecialCall } from "./special-calls.js";
import { resolveSubquery } from "./subqueries.js";
import { asArgument, callOf, typedCast } from "./typed.js";
import { resolveWindowCall } from "./windows.js";

/** How deep an expression may be, and how many parts the expressions of one query may have. */
export const MAX_EXPRESSION_DEPTH = 500;
export const MAX_EXPRESSIONS = 500_000;

export function resolve(expression: Expression, scope: Scope): Typed {
  const { work } = scope.context;
  try {
    work.depth++;
    if (work.depth > MAX_EXPRESSION_DEPTH) {
      throw unsupported(`An expression more than ${MAX_EXPRESSION_DEPTH} deep`, "Compute it in several columns.");
    }
    if (++work.count > MAX_EXPRESSIONS) throw unsupported(`A query of more than ${MAX_EXPRESSIONS} expressions`);
    return scope.override?.(expression) ?? resolveKind(expression, scope);
  } catch (error) {
    throw pointAt(error, expression.at);
  } finally {
    work.depth--;
  }
}

/** Resolves a list in which stars may stand. */
export function resolveAll(expressions: readonly Expression[], scope: Scope): Typed[] {
  return expressions.flatMap((one) => (one.kind === "star" ? expandStar(one, scope) : [resolve(one, scope)]));
}

export function resolveSortKey(key: SortKey, scope: Scope): SortKey<Typed> {
  return checkSortKey({ ...key, expression: resolve(key.expression, scope) }, key.expression);
}

export function checkSortKey(key: SortKey<Typed>, written?: Expression): SortKey<Typed> {
  if (isOrderable(key.expression.type)) return key;
  const detail = `Values of the type ${typeSql(key.expression.type)} cannot be sorted.`;
  throw pointAt(new AnalysisException("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", detail), written?.at);
}

function resolveKind(expression: Expression, scope: Scope): Typed {
  switch (expression.kind) {
    case "literal":
      return { kind: "literal", type: expression.type, value: expression.value };
    case "column":
      return resolveSpecialCall(expression, scope) ?? resolveColumn(expression, scope);
    case "bound":
      return resolveBound(expression, scope);
    case "call":
      return resolveSpecialCall(expression, scope) ?? resolveFunction(expression, scope);
    case "cast":
      return typedCast(resolve(expression.child, scope), expression.type, scope.context.catalog, expression.orNull);
    case "window":
      return resolveWindowCall(expression, scope);
    case "subquery":
      return resolveSubquery(expression, scope);
    case "udf":
      return { kind: "udf", type: expression.udf.type, udf: expression.udf, args: resolveAll(expression.args, scope) };
    case "alias": {
      if (expression.names.length !== 1) {
        throw new AnalysisException("MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator takes several names.");
      }
      const [child, [name]] = [resolve(expression.child, scope), expression.names];
      return { ...child, name, label: `${expressionName(child, scope.context.catalog)} AS ${name}` };
    }
    case "star":
      throw new AnalysisException("INVALID_USAGE_OF_STAR_OR_REGEX", "A star cannot stand here.");
    case "lambda":
      throw new AnalysisException(
        "INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
        "A lambda can only be an argument of a function such as `transform`.",
      );
  }
}

function resolveFunction(call: Call, scope: Scope): Typed {
  const udf = scope.context.catalog.udf?.(call.name);
  if (udf !== undefined) {
    if (call.distinct || call.filter || call.withinGroup || call.ignoreNulls !== undefined) {
      throw unsupportedSyntax(call.name, "the clauses of an aggregate");
    }
    return resolveKind({ kind: "udf", udf, args: call.args }, scope);
  }
  const result = resolveBuiltIn(call, scope);
  if (result.resolved.definition.kind === "window") {
    throw new AnalysisException("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", `\`${call.name}\` needs an OVER clause.`);
  }
  if (isAggregate(result)) checkAggregate(result, scope);
  return result;
}

export function resolveBuiltIn(call: Call, scope: Scope): TypedCall {
  const { timeZone } = scope.context.catalog;
  const order = call.withinGroup?.map(({ descending, nullsFirst }) => ({ descending, nullsFirst }));
  const modifiers = { distinct: call.distinct, ignoreNulls: call.ignoreNulls, withinGroup: order };
  const written = [...argumentsOf(call), ...(call.withinGroup ?? []).map((key) => key.expression)];

  const args: Typed[] = [];
  const described: Argument[] = [];
  for (const expression of written) {
    if (expression.kind === "lambda") {
      // The function says which types the parameters have, so the body waits for that.
      const index = args.length++;
      const resolveBody = (types: readonly DataType[]): DataType => {
        args[index] = resolveLambda(expression, types, scope);
        return args[index].type;
      };
      described.push({ arity: expression.parameters.length, resolve: resolveBody });
      continue;
    }
    for (const value of resolveAll([expression], scope)) {
      args.push(value);
      described.push(asArgument(value));
    }
  }
  if (args.some((argument) => isGenerator(argument))) throw nestedGenerator();
  const resolved = resolveCall(call.name, described, { timeZone, ...modifiers });
  const result = callOf(resolved, call.name, args, timeZone, modifiers);
  return call.filter === undefined ? result : { ...result, filter: resolveAggregateFilter(call, call.filter, scope) };
}

/** `count(*)` counts rows. Elsewhere a star stands for the columns. */
function argumentsOf({ name, args, distinct }: Call): readonly Expression[] {
  const [only] = args;
  if (sameName(name, "count") && args.length === 0) {
    throw new AnalysisException("WRONG_NUM_ARGS.WITH_SUGGESTION", "`count` needs an argument. Use `count(*)`.");
  }
  if (!sameName(name, "count") || distinct || args.length !== 1 || only.kind !== "star" || only.except) return args;
  if (only.target === undefined) return [{ kind: "literal", type: INT, value: 1 }];
  const detail = "`count(t.*)` is not allowed. Use `count(*)`, or name the columns.";
  throw new AnalysisException("INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT", detail);
}

function resolveLambda({ parameters: names, body }: Lambda, types: readonly DataType[], scope: Scope): TypedLambda {
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length) {
    throw new AnalysisException("INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", "Two parameters have one name.");
  }
  const parameters = names.map((name, index) => newAttribute(name, types[index]));
  const typed = resolve(
    body,
    withLayers({ ...scope, override: undefined }, [{ attributes: parameters, role: "lambda" }]),
  );
  if (contains(typed, ({ kind }) => kind === "subquery")) {
    const errorClass = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION";
    throw new AnalysisException(errorClass, "A lambda cannot hold a subquery.");
  }
  if (contains(typed, ({ kind }) => kind === "udf")) throw unsupported("A UDF inside a lambda");
  return { kind: "lambda", type: typed.type, parameters, body: typed };
}

function resolveAggregateFilter({ name }: Call, condition: Expression, scope: Scope): Typed {
  if (findFunction(name)?.kind !== "aggregate") throw unsupportedSyntax(name, "FILTER");
  const filter = resolve(condition, scope);
  const reject = (subclass: string, detail: string): never => {
    throw pointAt(new AnalysisException(`INVALID_AGGREGATE_FILTER.${subclass}`, `FILTER ${detail}.`), condition.at);
  };
  if (filter.type.kind !== "boolean") reject("NOT_BOOLEAN", "needs a boolean");
  if (variesByRow(filter)) reject("NON_DETERMINISTIC", "cannot be random");
  if (contains(filter, isAggregate)) reject("CONTAINS_AGGREGATE", "cannot hold an aggregate");
  if (contains(filter, isWindowed)) reject("CONTAINS_WINDOW_FUNCTION", "cannot hold a window function");
  return filter;
}

function checkAggregate(call: TypedCall, { context: { outer } }: Scope): void {
  const { args } = call;
  // SQL computes such an aggregate in the enclosing query.
  const enclosing = idsOf(outer?.inputs.flatMap((input) => input.output) ?? []);
  if (attributesOf([call]).some(({ id }) => enclosing.has(id))) {
    throw unsupported("An aggregate of a column of the enclosing query", "Compute it there, in a subquery or WITH.");
  }
  const holds = (test: (node: Typed) => boolean): boolean => args.some((argument) => contains(argument, test));
  if (holds(isAggregate)) {
    throw new AnalysisException("NESTED_AGGREGATE_FUNCTION", "An aggregate cannot hold another. Use a subquery.");
  }
  if (holds(isWindowed)) {
    const detail = "An aggregate cannot hold a window function. Use a subquery.";
    throw new AnalysisException("WINDOW_FUNCTION_INSIDE_AGGREGATE_FUNCTION", detail);
  }
  if (args.some(variesByRow)) {
    const detail = "The argument of an aggregate cannot be random. Make it a column first.";
    throw new AnalysisException("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION", detail);
  }
}

export function nestedGenerator(): AnalysisException {
  const detail = "A generator such as `explode` cannot be part of an expression. Make it a column first.";
  return new AnalysisException("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", detail);
}

function unsupportedSyntax(name: string, syntax: string): AnalysisException {
  const detail = `The function \`${name}\` does not support ${syntax}.`;
  return new AnalysisException("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", detail);
}

/** Rejects what can only stand among the items of a SELECT. `clause` names the place, as in "WHERE". */
export function checkRowWise(node: Typed, clause: string, written?: Expression): Typed {
  const reject = (errorClass: string, what: string): never => {
    throw pointAt(new AnalysisException(errorClass, `${clause} cannot hold ${what}.`), written?.at);
  };
  if (contains(node, isGenerator)) reject("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "a generator");
  if (contains(node, isWindowed)) reject("UNSUPPORTED_EXPR_FOR_OPERATOR", "a window function. Make it a column first");
  if (contains(node, isAggregate)) {
    const classes: Record<string, string> = { WHERE: "INVALID_WHERE_CONDITION", "GROUP BY": "GROUP_BY_AGGREGATE" };
    reject(classes[clause] ?? "UNSUPPORTED_EXPR_FOR_OPERATOR", "an aggregate");
  }
  return node;
}

export function checkBoolean(
  condition: Typed,
  written: Expression,
  errorClass = "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN",
): Typed {
  if (condition.type.kind === "boolean") return condition;
  const detail = `A condition must be a BOOLEAN, and this is of the type ${typeSql(condition.type)}.`;
  throw pointAt(new AnalysisException(errorClass, detail), written.at);
}

/** Chooses a function's overload for some arguments, and gives the call's type, name and text. */

import { castValue } from "../types/cast-value.js";
import {
  AnalysisException,
  bind,
  type DataType,
  duckCast,
  duckLiteral,
  literalName,
  type SqlSettings,
  sameType,
  typeSql,
  unsupported,
  type Value,
  VOID,
} from "../types/index.js";
import type {
  AggregateOptions,
  Call,
  FunctionDefinition,
  InnerCall,
  Modifiers,
  Overload,
  TypedCall,
} from "./definition.js";
import { instantiate, type Match, matchSignature, parameterAt, takesCount } from "./signature.js";

export interface ValueArgument {
  readonly type: DataType;
  /** Its value, if it is a literal or a call that gave a `constant`. */
  readonly constant?: Value;
  /** Set for a literal itself. Spark gives an integer literal only the digits it needs when it meets a decimal. */
  readonly literal?: boolean;
  /** Its name, if it is a column, a field or an alias. */
  readonly name?: string;
}

export interface LambdaArgument {
  readonly arity: number;
  /** Resolves the body and gives its type. If it is called again, the last call holds. */
  resolve(parameters: readonly DataType[]): DataType;
}

export type Argument = ValueArgument | LambdaArgument;

/** The DuckDB text of an argument, safe as an operand. A lambda gives its body from the text of its parameters. */
export type DuckArgument = string | ((parameters: readonly string[]) => string);

/** The text of an aggregate's FILTER condition, and of what follows OVER, with its parentheses. */
export interface Placement {
  readonly filter?: string;
  readonly over?: string;
  /** The order of sorted rows as an ORDER BY list, for the aggregates that follow it, such as `first`. */
  readonly rowOrder?: string;
  readonly inner?: InnerCall["inner"];
}

/** A call that is known to be valid. Its printers take the arguments as written, and add any implicit casts. */
export interface ResolvedCall {
  readonly definition: FunctionDefinition;
  /** The call as its definition sees it. A cast has none. */
  readonly call?: TypedCall;
  readonly type: DataType;
  /** The result, if it is known before the query runs. */
  readonly constant?: Value;
  duck(args: readonly DuckArgument[], placement?: Placement): string;
  /** A lambda is given whole, as `(x, y) -> body`. */
  spark(args: readonly string[], placement?: Placement): string;
  /** The name that Spark gives the column, from those of the arguments, without FILTER and OVER. */
  columnName(args: readonly string[]): string;
}

export type CallOptions = SqlSettings & Modifiers;

interface Candidate {
  readonly overload: Overload;
  readonly match: Match;
  /** The arguments as written, and then the defaults of those left out. */
  readonly args: readonly Argument[];
}

function isLambda(argument: Argument): argument is LambdaArgument {
  return "arity" in argument;
}

function asValue(argument: Argument): ValueArgument {
  return isLambda(argument) ? { type: VOID } : argument;
}

export function resolveDefinition(
  definition: FunctionDefinition,
  name: string,
  written: readonly Argument[],
  options: CallOptions,
): ResolvedCall {
  checkModifiers(definition, name, options);
  const { overload, match, args } = chooseOverload(definition, name, written, options);
  const types = resolveLambdas(overload, args, match.types);
  const values = args.map(asValue);
  const constants = values.map(({ type, constant }, index) =>
    constant === undefined ? undefined : castValue(constant, type, types[index], options),
  );
  checkConstants(overload, name, constants);

  const untyped: Call = { ...describe(name, args, options), types, constants };
  const type = overload.type?.(untyped) ?? instantiate(overload.signature.result, { ...match, types });
  const call: TypedCall = { ...untyped, type };
  const defaults = values.slice(written.length).map(({ type, constant }) => ({ type, value: constant as Value }));
  const resolved: ResolvedCall = {
    definition,
    call,
    type,
    constant: constants.includes(undefined) ? undefined : overload.fold?.(constants as Value[], call),
    duck: (texts, placement = {}) => printDuck(definition, overload, call, args, texts, placement),
    spark: (texts, placement = {}) => printSpark(definition, call, [...texts], placement),
    columnName(names) {
      const all = [...names, ...defaults.map((literal) => literalName(literal, options))];
      return definition.columnName?.(all, call) ?? `${name}(${call.distinct ? "DISTINCT " : ""}${all.join(", ")})`;
    },
  };
  // Whatever cannot be printed is refused now, and not when the query runs.
  resolved.duck(written.map((argument) => (isLambda(argument) ? () => "NULL" : "NULL")));
  return resolved;
}

/** Resolves a function that a definition is built from, on the arguments of its own call at `indices`. */
export function delegate(definition: FunctionDefinition, call: Call, indices: readonly number[]): ResolvedCall {
  const args = indices.map((index) => ({
    type: call.types[index],
    constant: call.constants[index],
    literal: call.isLiteral[index],
  }));
  return resolveDefinition(definition, definition.names[0], args, { timeZone: call.timeZone });
}

function describe(name: string, args: readonly Argument[], options: CallOptions): Call {
  const values = args.map(asValue);
  return {
    ...options,
    name,
    types: values.map((value) => value.type),
    constants: values.map((value) => value.constant),
    givenTypes: values.map((value) => value.type),
    isLiteral: values.map((value) => value.literal === true),
    argumentNames: values.map((value) => value.name),
  };
}

function checkModifiers({ kind, allows = [] }: FunctionDefinition, name: string, modifiers: Modifiers): void {
  const reject = (syntax: string): never => {
    const detail = `The function \`${name}\` does not support ${syntax}.`;
    throw new AnalysisException("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", detail);
  };
  if (modifiers.distinct && kind !== "aggregate") reject("DISTINCT");
  if (modifiers.ignoreNulls && !allows.includes("ignoreNulls")) reject("IGNORE NULLS");
  if (modifiers.withinGroup?.length && !allows.includes("withinGroup")) reject("WITHIN GROUP (ORDER BY ...)");
}

function chooseOverload(
  { overloads }: FunctionDefinition,
  name: string,
  written: readonly Argument[],
  options: CallOptions,
): Candidate {
  const possible = overloads.filter(({ signature }) => takesCount(signature, written.length));
  const expected = (): string => overloads.map(({ signature }) => `(${signature.text.split(/ ?->/)[0]})`).join(" or ");
  if (possible.length === 0) {
    const detail = `\`${name}\` cannot take ${written.length} arguments. It takes ${expected()}.`;
    throw new AnalysisException("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", detail);
  }
  const attempts = possible.map((overload) => tryOverload(overload, name, written, options));
  const candidates = attempts.filter((attempt) => typeof attempt !== "string");
  const castCount = ({ match }: Candidate): number =>
    written.filter((argument, index) => !sameType(asValue(argument).type, match.types[index])).length;
  if (candidates.length > 0)
    return candidates.reduce((best, next) => (castCount(next) < castCount(best) ? next : best));

  const given = written.map((argument) => (isLambda(argument) ? "a lambda" : typeSql(argument.type))).join(", ");
  const detail = `\`${name}\` cannot take (${given}). It takes ${expected()}.`;
  throw new AnalysisException(`DATATYPE_MISMATCH.${attempts[0]}`, detail);
}

function tryOverload(
  overload: Overload,
  name: string,
  written: readonly Argument[],
  options: CallOptions,
): Candidate | string {
  const { signature } = overload;
  const wantsLambda = (index: number): boolean => parameterAt(signature, index).accepts === "lambda";
  if (written.some((argument, index) => isLambda(argument) !== wantsLambda(index))) return "UNEXPECTED_INPUT_TYPE";
  const defaults = signature.parameters.slice(written.length).flatMap((parameter) => parameter.default ?? []);
  const args = [...written, ...defaults.map(({ type, value }) => ({ type, constant: value }))];
  const match = matchSignature(
    signature,
    args.map((argument) => asValue(argument).type),
  );
  if (typeof match === "string") return match;
  if (overload.coerce === undefined) return { overload, args, match };
  const types = overload.coerce({ ...describe(name, args, options), types: match.types });
  return types === undefined ? "UNEXPECTED_INPUT_TYPE" : { overload, args, match: { ...match, types } };
}

function resolveLambdas(overload: Overload, args: readonly Argument[], given: readonly DataType[]): DataType[] {
  const types = [...given];
  for (const [index, argument] of args.entries()) {
    if (!isLambda(argument)) continue;
    const parameters = overload.lambda?.(types, index, argument.arity) ?? [];
    if (parameters.length !== argument.arity) {
      const detail = `The lambda has ${argument.arity} parameters, where ${parameters.length} are expected.`;
      throw new AnalysisException("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", detail);
    }
    types[index] = argument.resolve(parameters);
  }
  return types;
}

function checkConstants({ signature }: Overload, name: string, constants: Call["constants"]): void {
  const index = constants.findIndex((value, place) => value === undefined && parameterAt(signature, place).constant);
  if (index >= 0) throw unsupported(`\`${name}\` with an argument ${index + 1} that is not a constant`);
}

function printDuck(
  { kind }: FunctionDefinition,
  { duck, castsOrNull }: Overload,
  call: TypedCall,
  args: readonly Argument[],
  texts: readonly DuckArgument[],
  placement: Placement,
): string {
  const cast = args.map((argument, index) => {
    const [type, value] = [call.types[index], call.constants[index]];
    if (value !== undefined) return duckLiteral({ type, value });
    if (isLambda(argument)) return "NULL";
    return duckCast(texts[index] as string, argument.type, type, { timeZone: call.timeZone, orNull: castsOrNull });
  });
  const aggregate = (name: string, operands: readonly string[], options: AggregateOptions = {}): string =>
    printAggregate(name, operands, { ...options, distinct: options.distinct ?? call.distinct }, placement);
  const print = (operands: string[]): string => {
    if (typeof duck === "string") return duck.replace(/\$(\d)/g, (_, index) => operands[Number(index)]);
    return duck(operands, {
      ...call,
      aggregate,
      windowed: placement.over !== undefined,
      rowOrder: call.distinct ? undefined : placement.rowOrder,
      inner: (index) => placement.inner?.(index),
      arity: (index) => (args[index] as LambdaArgument).arity,
      body: (index, parameters) => (texts[index] as Exclude<DuckArgument, string>)(parameters),
    });
  };
  if (kind === "scalar" || kind === "generator") return bind(cast, print);
  return typeof duck === "string" ? aggregate(duck, cast) : print(cast);
}

function printAggregate(
  name: string,
  args: readonly string[],
  options: AggregateOptions,
  placement: Placement,
): string {
  const distinct = options.distinct ? "DISTINCT " : "";
  const order = options.orderBy === undefined ? "" : ` ORDER BY ${options.orderBy}`;
  const nulls = options.ignoreNulls ? " IGNORE NULLS" : "";
  const filter = [placement.filter, options.filter].filter((condition) => condition !== undefined).join(" AND ");
  return `${name}(${distinct}${args.join(", ")}${order}${nulls})${clauses({ ...placement, filter })}`;
}

function clauses({ filter, over }: Placement): string {
  return (filter ? ` FILTER (WHERE ${filter})` : "") + (over ? ` OVER ${over}` : "");
}

function printSpark(definition: FunctionDefinition, call: TypedCall, args: string[], placement: Placement): string {
  const order = call.withinGroup ?? [];
  const keys = args.splice(args.length - order.length).map((key, index) => {
    const { descending, nullsFirst } = order[index];
    return `${key} ${descending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
  });
  const text = definition.spark?.(args, call) ?? `${call.name}(${call.distinct ? "DISTINCT " : ""}${args.join(", ")})`;
  const within = keys.length === 0 ? "" : ` WITHIN GROUP (ORDER BY ${keys.join(", ")})`;
  const nulls = call.ignoreNulls ? " IGNORE NULLS" : "";
  return text + within + clauses({ filter: placement.filter }) + nulls + clauses({ over: placement.over });
}

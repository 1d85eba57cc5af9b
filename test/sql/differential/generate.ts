/** Makes queries for each function from its signatures and its hints. The same seed gives the same queries. */
import { FUNCTIONS, type FunctionDefinition, resolveCast } from "#engine/sql/functions/index.js";
import { type DataType, INT, typeDdl, typeName } from "#engine/sql/types/index.js";
import type { Leeway } from "./answer.js";
import type { Hint } from "./hints/hint.js";
import { hintFor } from "./hints/index.js";
import { pickType, pickValue, Random } from "./values.js";

const ROWS = 8;
const ZONES = ["America/New_York", "Asia/Kolkata", "Australia/Lord_Howe"];
const WINDOWS = [
  "PARTITION BY i % 2 ORDER BY i",
  "ORDER BY i ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING",
  "ORDER BY i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
];

export const DEFINITIONS = [resolveCast({ type: INT }, INT, { timeZone: "UTC" }).definition, ...FUNCTIONS];

export interface Case {
  /** The first name of the function under test. */
  name: string;
  timeZone: string;
  leeway: Leeway;
  /** The query of the call over some of the rows. */
  sql(rows: readonly number[]): string;
  rows: number[];
  /** Whether each row is answered alone, so that those that fail can be asked apart from the others. */
  rowWise: boolean;
  /** The query of the calls that are arguments of the call, if it has any. */
  innerSql?(rows: readonly number[]): string;
}

/** Writes one call, and collects the columns that it reads. */
class CallWriter {
  readonly columns: string[][] = [];
  readonly innerCalls: string[] = [];

  constructor(
    private readonly random: Random,
    private readonly tame: boolean,
  ) {}

  call(definition: FunctionDefinition, variables: Record<string, DataType> = {}, overloads = definition.overloads) {
    const hint = hintFor(definition.names[0]);
    const { random } = this;
    if (hint.calls !== undefined && (hint.onlyCalls || random.chance(0.4)))
      return this.fill(random.pick(hint.calls), hint);

    const { parameters } = random.pick(overloads).signature;
    const required = parameters.filter((parameter) => !parameter.optional).length;
    const most = parameters.length + (parameters.at(-1)?.repeated ? 1 : 0);
    const args = Array.from({ length: required + random.below(most - required + 1) }, (_, index) => {
      const { accepts, constant } = parameters[Math.min(index, parameters.length - 1)];
      const choices = hint.args?.[index];
      if (choices !== undefined) return this.draw(() => random.pick(choices), constant);
      const type = this.parameterType(accepts, variables);
      if (constant) return pickValue(type, random, true);
      // Now and then an argument of another type tests the implicit casts, and the errors where there is none.
      return this.value(random.chance(0.1) ? pickType("atomic", random) : type);
    });
    const name = random.pick(definition.names);
    if (definition.syntax) return args.length === 1 ? `(${name} ${args[0]})` : `(${args.join(` ${name} `)})`;
    const distinct = definition.kind === "aggregate" && args.length > 0 && random.chance(0.1);
    return `${name}(${distinct ? "DISTINCT " : ""}${args.join(", ")})`;
  }

  private fill(template: string, { args = {}, tame }: Hint) {
    return template.replace(/\{([\w<>,:() ]+)\}/g, (_, name: string) => {
      if (name === "type") return typeDdl(pickType("atomic", this.random));
      if (name.startsWith("column ")) {
        const type = pickType(name.slice("column ".length), this.random);
        return this.column(() => pickValue(type, this.random, this.tame));
      }
      const [, constant, index] = /^(const )?(\d)$/.exec(name) ?? [];
      if (index !== undefined) return this.draw(() => this.random.pick(args[Number(index)]), constant !== undefined);
      return this.value(pickType(name, this.random), tame);
    });
  }

  private parameterType(accepts: string, variables: Record<string, DataType>) {
    const name = accepts.replace(/\b[TKV]\b/g, (variable) => {
      const family = variable === "K" ? "key" : accepts === variable ? "any" : "element";
      variables[variable] ??= pickType(family, this.random);
      return typeDdl(variables[variable]);
    });
    return pickType(name, this.random);
  }

  private value(type: DataType, tame = this.tame): string {
    const inner = this.innerCalls.length === 0 && !tame && this.random.chance(0.08) ? this.innerCall(type) : undefined;
    return inner ?? this.draw(() => pickValue(type, this.random, tame), type.kind === "void");
  }

  /** A column, or less often a constant. */
  private draw(pick: () => string, constant: boolean) {
    if (constant || this.random.chance(0.2)) {
      const text = pick();
      return text.startsWith("-") ? `(${text})` : text;
    }
    return this.column(pick);
  }

  private column(pick: () => string) {
    return `c${this.columns.push(Array.from({ length: ROWS }, pick)) - 1}`;
  }

  private innerCall(type: DataType) {
    const giving = (definition: FunctionDefinition) =>
      definition.overloads.filter(({ signature }) => [typeName(type), "T"].includes(signature.result));
    const candidates = FUNCTIONS.filter((definition) => {
      const hint = hintFor(definition.names[0]);
      const isPlain = !(
        hint.calls ||
        hint.approximate ||
        hint.unordered ||
        hint.varies ||
        hint.tame ||
        definition.varies
      );
      return definition.kind === "scalar" && isPlain && giving(definition).length > 0;
    });
    if (candidates.length === 0) return undefined;
    const definition = this.random.pick(candidates);
    const place = this.innerCalls.push("") - 1;
    this.innerCalls[place] = this.call(definition, { T: type }, giving(definition));
    return this.innerCalls[place];
  }
}

/** The query around a call, with `FROM_ROWS` where its rows go. */
function queryAround(call: string, { kind, wholePartition }: FunctionDefinition, random: Random) {
  if (kind === "scalar") return `SELECT ${call} FROM_ROWS`;
  if (kind === "generator") return `SELECT i, ${call} FROM_ROWS`;
  if (kind === "window") {
    const isRanking = call.endsWith("()") && !call.startsWith("row_number");
    return `SELECT i, ${call} OVER (${isRanking ? "ORDER BY i * i % 5" : WINDOWS[0]}) FROM_ROWS ORDER BY i`;
  }
  const shapes = [`SELECT ${call} FROM_ROWS`, `SELECT i % 3 AS k, ${call} FROM_ROWS GROUP BY k ORDER BY k`];
  const rare = [`SELECT ${call} FROM_ROWS WHERE i < 0`];
  if (!/IGNORE NULLS/.test(call)) rare.push(`SELECT ${call} FILTER (WHERE i > 2) FROM_ROWS`);
  if (!/DISTINCT|WITHIN|true\)/.test(call))
    rare.push(
      `SELECT i, ${call} OVER (${wholePartition ? "PARTITION BY i % 2" : random.pick(WINDOWS)}) FROM_ROWS ORDER BY i`,
    );
  return random.pick(random.chance(0.6) ? shapes : rare);
}

function makeCase(definition: FunctionDefinition, random: Random): Case {
  const [name] = definition.names;
  const hint = hintFor(name);
  const writer = new CallWriter(random, hint.tame === true);
  const call = writer.call(definition);
  const over = (query: string) => (rows: readonly number[]) => {
    const values = rows.map((row) => `(${[row, ...writer.columns.map((column) => column[row])].join(", ")})`);
    const names = ["i", ...writer.columns.map((_, index) => `c${index}`)];
    return query.replace("FROM_ROWS", () => `FROM VALUES ${values.join(", ")} AS t(${names.join(", ")})`);
  };
  const rows = Array.from(
    { length: writer.columns.length === 0 && definition.kind === "scalar" ? 1 : ROWS },
    (_, row) => row,
  );
  const sql = over(queryAround(call, definition, random));
  return {
    name,
    timeZone: /time|date/i.test(sql(rows)) && random.chance(0.25) ? random.pick(ZONES) : "UTC",
    leeway: {
      approximate: hint.approximate,
      unordered: hint.unordered,
      varies: hint.varies ?? definition.varies !== undefined,
    },
    sql,
    rows,
    rowWise: definition.kind === "scalar" || definition.kind === "generator",
    innerSql: writer.innerCalls.length === 0 ? undefined : over(`SELECT ${writer.innerCalls.join(", ")} FROM_ROWS`),
  };
}

/** A function has more turns the more ways there are to call it. */
function turns(definition: FunctionDefinition) {
  const { calls = [] } = hintFor(definition.names[0]);
  return Math.ceil((definition.overloads.length + calls.length) / 4);
}

/** `count` cases, which take the functions in turn: all of them, or those with one of `names`. */
export function generateCases(seed: number, count: number, names?: readonly string[]) {
  const chosen = DEFINITIONS.filter((definition) => names?.some((name) => definition.names.includes(name)) ?? true);
  const round = chosen.flatMap((definition) => Array(turns(definition)).fill(definition));
  return Array.from({ length: count }, (_, index) => {
    const definition = round[index % round.length];
    // Each case has its own stream, so that a change to one function's hints leaves the other cases as they were.
    const label = `${seed} ${definition.names[0]} ${Math.floor(index / round.length)} ${(index % round.length) - round.indexOf(definition)}`;
    const state = [...label].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193), 0x811c9dc5);
    return makeCase(definition, new Random(state));
  });
}

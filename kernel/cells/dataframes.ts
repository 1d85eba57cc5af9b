// What the notebook knows of the DataFrames in its variables: their rows' types, and their columns for completion.

import { dataFrameTools } from "../../engine/host.js";
import { DataFrame, type SparkSession } from "../../engine/index.js";
import type { Completions } from "../protocol/language.js";
import type { CompilerClient } from "./compiler/client.js";

interface Shape {
  readonly columns: readonly string[];
  readonly rowType: string;
}

const WORD = /[\p{L}\p{N}_]+/gu;
const WORD_AT_END = /[\p{L}\p{N}_]*$/u;
const TABLE_AT_END = /\b(?:from|join|table|into|describe)\s+[\p{L}\p{N}_]*$/iu;

export class DataFrameVariables {
  readonly #known = new WeakMap<DataFrame, Shape | null>();
  #shapes = new Map<string, Shape>();

  constructor(
    private readonly compiler: CompilerClient,
    private readonly spark: SparkSession,
  ) {}

  /** Call it after each cell. */
  async update(variables: readonly (readonly [string, unknown])[]): Promise<void> {
    const shapes = new Map<string, Shape>();
    for (const [name, value] of variables) {
      if (!(value instanceof DataFrame)) continue;
      if (!this.#known.has(value)) this.#known.set(value, (await dataFrameTools()).shapeOf(value));
      const shape = this.#known.get(value);
      if (shape) shapes.set(name, shape);
    }
    const isSame =
      shapes.size === this.#shapes.size && [...shapes].every(([name, shape]) => this.#shapes.get(name) === shape);
    this.#shapes = shapes;
    if (!isSame) this.compiler.tell("setRowTypes", new Map([...shapes].map(([name, { rowType }]) => [name, rowType])));
  }

  /** The columns of the DataFrames that `code` names. */
  completeColumn(code: string, position: number): Completions {
    const columns = wordsOf(code).flatMap((word) => this.#shapes.get(word)?.columns ?? []);
    return completions(code, position, { property: columns });
  }

  /** Tables after FROM and JOIN. Elsewhere, the columns of the tables that `code` names, or of all, and functions. */
  async completeSql(code: string, position: number): Promise<Completions> {
    const before = code.slice(0, position);
    const tables = [...this.#shapes.keys(), ...this.spark.catalog.listTables().map(({ name }) => name)];
    if (TABLE_AT_END.test(before)) return completions(code, position, { instance: tables.map(sqlName) });

    const words = new Set(wordsOf(code.toLowerCase()));
    const named = tables.filter((table) => words.has(table.toLowerCase()));
    const columns = (named.length > 0 ? named : [...this.#shapes.keys()]).flatMap((table) => this.#columnsOf(table));
    // Hundreds of functions would bury the columns.
    const wantsFunctions = wordAtEnd(before).length >= 2;
    return completions(code, position, {
      property: columns.map(sqlName),
      function: wantsFunctions ? (await dataFrameTools()).functionNames() : [],
    });
  }

  #columnsOf(table: string): readonly string[] {
    try {
      return this.#shapes.get(table)?.columns ?? this.spark.table(sqlName(table)).columns;
    } catch {
      // The query that names a broken table will say what is wrong with it.
      return [];
    }
  }
}

function wordsOf(code: string): string[] {
  return [...new Set(code.match(WORD))];
}

function wordAtEnd(text: string): string {
  return WORD_AT_END.exec(text)?.[0] ?? "";
}

function sqlName(name: string): string {
  return /\W/.test(name) ? `\`${name.replaceAll("`", "``")}\`` : name;
}

/** The candidates, listed by their type, that start with the word before `position`. A backquote does not count. */
function completions(code: string, position: number, candidates: Record<string, readonly string[]>): Completions {
  const typed = wordAtEnd(code.slice(0, position));
  const fits = (text: string): boolean => text.replace(/^`/, "").toLowerCase().startsWith(typed.toLowerCase());
  const matches = Object.entries(candidates).flatMap(([type, texts]) =>
    [...new Set(texts)].filter(fits).map((text) => ({ text, type })),
  );
  return { matches, start: position - typed.length, end: position };
}

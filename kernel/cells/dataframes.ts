// What the notebook knows of the DataFrames in its variables: their rows' types, and their columns for completion.

import { dataFrameTools } from "../../engine/host.js";
import { DataFrame } from "../../engine/index.js";
import type { Completions } from "../protocol/language.js";
import type { CompilerClient } from "./compiler/client.js";

interface Shape {
  readonly columns: readonly string[];
  readonly rowType: string;
}

const WORD = /[\p{L}\p{N}_]+/gu;
const WORD_AT_END = /[\p{L}\p{N}_]*$/u;

export class DataFrameVariables {
  readonly #known = new WeakMap<DataFrame, Shape | null>();
  #shapes = new Map<string, Shape>();

  constructor(private readonly compiler: CompilerClient) {}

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

  /** The columns of the DataFrames that `code` names. With `inSql`, the DataFrames themselves too. */
  complete(code: string, position: number, inSql: boolean): Completions {
    const typed = WORD_AT_END.exec(code.slice(0, position))?.[0] ?? "";
    const named = [...new Set(code.match(WORD))].flatMap((word) => this.#shapes.get(word) ?? []);
    const columns = new Set(
      (named.length === 0 && inSql ? [...this.#shapes.values()] : named).flatMap(({ columns }) => columns),
    );
    const candidates = [
      ...[...columns].map((text) => ({ text, type: "property" })),
      ...(inSql ? [...this.#shapes.keys()] : []).map((text) => ({ text, type: "instance" })),
    ];
    const matches = candidates
      .filter(({ text }) => text.toLowerCase().startsWith(typed.toLowerCase()))
      .map(({ text, type }) => ({
        text: inSql && /[^\w]/.test(text) ? `\`${text.replaceAll("`", "``")}\`` : text,
        type,
      }));
    return { matches, start: position - typed.length, end: position };
  }
}

// Which run of a cell made each RDD, and how its line was used in that run.

import type { AnyNode } from "acorn";
import type { CallSite, CapturedLocals } from "../../closure/closure.js";
import { parentsOf, parseScript } from "../../closure/syntax.js";
import type { Lineage } from "../../lineage/lineage.js";
import type { EventOf } from "../../plan/events.js";

const REPEATS = /Function|^(For|While|DoWhile)/;

export const keyOfSite = ({ file, line, column }: CallSite): string => `${line}:${column}:${file}`;

/** One call in the user's code, during one run of a cell. */
export interface Maker {
  /** The last RDD that it made. */
  latest: number;
  /** The variables of blocks and functions that the functions of that RDD copied. */
  locals: readonly HeldLocals[];
}

export interface HeldLocals extends Pick<CapturedLocals, "signatures"> {
  readonly fn: object;
}

export class Run {
  /** The signature of each variable that was captured in this run, by its path, as it was when the run ended. */
  readonly atEnd = new Map<string, string>();
  /** The notebook's variables that this run declared. */
  readonly declared = new Set<string>();
  readonly #code: { readonly firstLine: number; readonly code: string }[] = [];
  readonly #makers = new Map<string, Maker>();
  readonly #jobCounts = new Map<string, number>();
  #straightCalls: Set<string> | undefined;

  constructor(
    readonly cell: number,
    /** Later runs have higher numbers. */
    readonly order: number,
  ) {}

  addCode({ firstLine, code, declares }: EventOf<"cellCompiled">): void {
    for (const name of declares) this.declared.add(name);
    this.#code.push({ firstLine, code });
    this.#straightCalls = undefined;
  }

  /** How many times this has been called for the site. */
  countJobAt(site: CallSite): number {
    const count = (this.#jobCounts.get(keyOfSite(site)) ?? 0) + 1;
    this.#jobCounts.set(keyOfSite(site), count);
    return count;
  }

  makerAt(site: CallSite): Maker {
    const key = keyOfSite(site);
    const maker = this.#makers.get(key) ?? { latest: -1, locals: [] };
    this.#makers.set(key, maker);
    return maker;
  }

  /** Lets go of the user's functions, which keep alive all that they can see. */
  end(): void {
    for (const maker of this.#makers.values()) maker.locals = [];
    this.#makers.clear();
  }

  /** Whether the call that made an RDD stands in this cell outside any loop or function, and so runs once. */
  madeOnce({ site, operator }: Lineage): boolean {
    this.#straightCalls ??= new Set(this.#code.flatMap(({ firstLine, code }) => straightCalls(code, firstLine)));
    return site.cell === this.cell && this.#straightCalls.has(`${site.line} ${operator}`);
  }
}

/** The line and the name of each method that is called, but for those that a loop or function calls on that line too. */
function straightCalls(code: string, firstLine: number): string[] {
  const parents = parentsOf(parseScript(code, { locations: true, allowAwaitOutsideFunction: true }));
  const mayRepeat = (node: AnyNode | null | undefined): boolean =>
    node != null && (REPEATS.test(node.type) || mayRepeat(parents.get(node)));
  const calls = [...parents.keys()].flatMap((node) => {
    if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return [];
    const method = node.callee.property;
    if (method.type !== "Identifier") return [];
    return { key: `${firstLine + (method.loc?.start.line ?? 0)} ${method.name}`, repeats: mayRepeat(node) };
  });
  const repeated = new Set(calls.filter(({ repeats }) => repeats).map(({ key }) => key));
  return calls.map(({ key }) => key).filter((key) => !repeated.has(key));
}

// Names the RDDs and DataFrames of a notebook that still answer from something that has been changed or replaced. They
// are right by the rules of the language, and seldom what the user means.

import { formatSite } from "../../closure/call-site.js";
import type { ActionCall } from "../../lineage/context.js";
import { fingerprintOf } from "../../lineage/fingerprint/index.js";
import type { Lineage } from "../../lineage/lineage.js";
import type { EventBus } from "../../plan/event-bus.js";
import type { EventOf } from "../../plan/events.js";
import { Captures, isPowerOfTwo } from "./captures.js";
import { Holders, type Holding } from "./holders.js";
import { Run } from "./runs.js";

const MOST_NAMED = 3;
const LONG_LINEAGE = 128;
const READS_VIEWS = ["sql", "table"];
const FOLLOWED = ["cellStarted", "cellCompiled", "cellEnded", "rddCreated"] as const;

/** What this needs of the driver. */
export interface StaleHost {
  holdings(): Iterable<Holding>;
  lineage(id: number): Lineage | undefined;
  label(id: number): string;
  /** Lists the source files of an RDD, so that its fingerprint is current. */
  reviewFiles(lineage: Lineage): void;
  notice(text: string): void;
  /** Takes all that variables and views hold and that is out of date, whenever that changes. */
  mark(rdds: readonly { rdd: number; text: string; cells: readonly number[] }[]): void;
}

/** Something that has changed, and the first RDD that took it in. */
interface Cause {
  readonly name: string;
  readonly taker: Lineage;
  /** A run before the taker's that must be repeated too. */
  readonly earlierRun?: Run;
  /** The view through which it was taken. */
  readonly view?: string;
  readonly inOwnRun?: boolean;
}

interface Staleness {
  readonly text: string;
  readonly cells: readonly number[];
  /** What has changed. */
  readonly names: readonly string[];
}

export class StaleResults {
  readonly #holders = new Holders();
  readonly #captures = new Captures();
  readonly #runs = new WeakMap<Lineage, Run>();
  /** For a replaced RDD: the last successor that it was compared with, and whether they were equal. */
  readonly #comparisons = new WeakMap<Lineage, { readonly to: number; readonly isEqual: boolean }>();
  /** The changes that the running cell has been told of. */
  readonly #told = new Set<string>();
  #run: Run | undefined;
  #runCount = 0;
  #hasNewRdds = false;
  #lastMarks = "[]";

  constructor(
    bus: EventBus,
    private readonly host: StaleHost,
  ) {
    bus.subscribe((event) => this.#follow(event), FOLLOWED);
  }

  /** For the start of each job. Says in the cell if its result is out of date. */
  review(root: Lineage, call: ActionCall): void {
    const run = this.#run;
    // A loop's lineage grows with each job, so a long one is looked at less and less often.
    if (!run || (root.depth > LONG_LINEAGE && !isPowerOfTwo(run.countJobAt(call.site)))) return;
    if (this.#hasNewRdds) this.#holders.update(this.host.holdings(), run);
    this.#hasNewRdds = false;
    this.#captures.forgetValues();
    const stale = this.#stalenessOf(root, (node) => this.#captures.noteAction(node, call, run));
    if (!stale || stale.names.every((name) => this.#told.has(name))) return;
    for (const name of stale.names) this.#told.add(name);
    this.host.notice(stale.text);
  }

  #follow(event: EventOf<(typeof FOLLOWED)[number]>): void {
    if (event.type === "cellStarted") this.#run = this.#captures.startRun(new Run(event.cell, this.#runCount++));
    const run = this.#run;
    if (!run) return;
    if (event.type === "cellCompiled") run.addCode(event);
    else if (event.type === "cellEnded") this.#endRun(run);
    else if (event.type === "rddCreated") {
      const node = this.host.lineage(event.rdd) as Lineage;
      this.#runs.set(node, run);
      this.#captures.add(node, run);
      this.#hasNewRdds = true;
    }
  }

  /** Marks all that is out of date, for the panel. */
  #endRun(run: Run): void {
    const holdings = [...this.host.holdings()];
    this.#holders.update(holdings, run);
    this.#captures.forgetValues();
    this.#captures.endRun(run);
    run.end();
    this.#run = undefined;
    this.#told.clear();
    const rdds = [...new Set(holdings.map(({ lineage }) => lineage))].flatMap((node) => {
      const stale = this.#stalenessOf(node);
      return stale ? { rdd: node.id, text: stale.text, cells: stale.cells } : [];
    });
    const marks = JSON.stringify(rdds);
    if (marks !== this.#lastMarks) this.host.mark(rdds);
    this.#lastMarks = marks;
  }

  #stalenessOf(root: Lineage, visit?: (node: Lineage) => void): Staleness | undefined {
    /** Each RDD that the root is made from, with the next one on the way to the root. */
    const children = new Map<Lineage, Lineage | undefined>([[root, undefined]]);
    const pathFrom = (node: Lineage): Lineage[] => {
      const path: Lineage[] = [];
      for (let step: Lineage | undefined = node; step; step = children.get(step)) path.push(step);
      return path;
    };
    const causes: Cause[] = [];
    for (const node of children.keys()) {
      visit?.(node);
      const isRenewed = (path: string, run: Run): boolean =>
        pathFrom(node).some((later) => this.#captures.hasCopied(later, path, run));
      const change = this.#captures.changeIn(node, isRenewed);
      if (change) causes.push({ ...change, taker: node });
      const { edges, frame } = node.recipe;
      for (const { parent } of frame ? [{ parent: frame }] : edges) {
        const found = this.#standIn(parent, node);
        if ("taker" in found) causes.push(found);
        else if (!children.has(found)) children.set(found, node);
      }
    }
    return causes.length > 0 ? this.#describe(causes, pathFrom) : undefined;
  }

  /** What now stands for `parent`: itself, or its equal that has taken its place. Otherwise why `child` is stale. */
  #standIn(parent: Lineage, child: Lineage): Lineage | Cause {
    const replacement = this.#holders.replacementOf(parent);
    if (!replacement) return parent;
    const { name, by } = replacement;
    const view = READS_VIEWS.includes(child.operator) ? replacement.view : undefined;
    const takenIn = Math.min(this.#runs.get(child)?.order ?? Infinity, view?.since.order ?? Infinity);
    // A cell that uses one variable for several things means each to keep what it took.
    if (takenIn >= (this.#runs.get(by)?.order ?? -1)) return parent;
    if (this.#isEqual(parent, by, name)) return by;
    return { name, taker: child, earlierRun: view?.since, view: view?.name };
  }

  #isEqual(old: Lineage, successor: Lineage, name: string): boolean {
    const known = this.#comparisons.get(old);
    if (known?.to === successor.id) return known.isEqual;
    let isEqual = false;
    try {
      for (const node of [old, successor]) this.host.reviewFiles(node);
      const { digest } = fingerprintOf(successor);
      isEqual = this.#holders.seriesUpTo(old, name).some((node) => fingerprintOf(node).digest === digest);
    } catch {
      // One of them would mix two versions of a file, which its own job reports.
    }
    this.#comparisons.set(old, { to: successor.id, isEqual });
    return isEqual;
  }

  #describe(causes: readonly Cause[], pathFrom: (node: Lineage) => Lineage[]): Staleness {
    const edits = causes.filter(({ inOwnRun }) => !inOwnRun);
    const [{ name, taker, view }] = edits.length > 0 ? edits : causes;
    const path = pathFrom(taker);
    const earlier = path.filter((node) => this.#runs.get(node) !== this.#run);
    const named = (earlier.length > 0 ? earlier : path).findLast((node) => this.#holders.nameOf(node));
    const subject = (named && this.#holders.nameOf(named)) ?? view ?? this.host.label(taker.id);
    if (edits.length === 0) {
      const line = formatSite(taker.site);
      const text = `${subject} is out of date: ${name} has changed since ${line} copied it. Run that line again after each change of ${name}.`;
      return { text, cells: taker.site.cell === null ? [] : [taker.site.cell], names: [name] };
    }
    const takers = new Set(edits.map((cause) => cause.taker));
    const paths = [...takers].slice(0, MOST_NAMED).map(pathFrom);
    // The longest path goes first, so that each cell comes after those that it builds on.
    const steps = paths.sort((a, b) => b.length - a.length).flat();
    const runs = [...edits.map(({ earlierRun }) => earlierRun), ...steps.map((node) => this.#runs.get(node))];
    const inOrder = [...new Set(runs.reverse())].reverse();
    const toRepeat = inOrder.flatMap((run) => (run && run !== this.#run ? run : []));
    const cells = toRepeat.map(({ cell }) => cell);
    const names = [...new Set(edits.map((cause) => cause.name))].slice(0, MOST_NAMED);
    const changed = `${listed(names)} ${names.length === 1 ? "has" : "have"} changed since it was made`;
    const again = `${cells.length === 1 ? "cell" : "cells"} ${listed(cells.map(String))} again`;
    // Running the cell that declares the variable would undo the change.
    const declaring = toRepeat.find(({ declared }) => declared.has(name.split(".")[0]));
    const remedy = declaring ? `Make that change in cell ${declaring.cell}, and run ${again}.` : `Run ${again}.`;
    return { text: `${subject} is out of date: ${changed}. ${remedy}`, cells, names };
  }
}

function listed(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items[0];
}

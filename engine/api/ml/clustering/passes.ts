// Every pass of k-means gives each point to its nearest centre. So runs that are at different steps can share one.

import { sum } from "../../../util/collections.js";
import { seededRandom } from "../../../values/random.js";
import type { RDD } from "../../rdd/rdd.js";
import { addInto, type Block, type PointBlock, pointAt } from "../data/blocks.js";
import { summarize } from "../data/scan.js";
import { noPointsError, overflowError } from "../vectors.js";
import { Assigner } from "./assigner.js";
import type { Totals } from "./layout.js";
import { MoveFinder, type Step } from "./move-finder.js";
import { forgetNotes } from "./notes.js";

/** What one run wants of a pass. */
export interface Question {
  readonly centers: PointBlock;
  /** Asks only what has changed since these centres, for the totals that `MoveFinder` gives. It picks no points. */
  readonly since?: PointBlock;
  /** Picks each point with a chance of its squared distance over `certainAt`. */
  readonly draw?: { readonly certainAt: number; readonly seed: number };
  /** Picks this many of the points that are farthest from their centres, but none that is on one. */
  readonly farthest?: number;
}

export interface PickedPoint {
  readonly point: number[];
  readonly label: number;
  readonly distance: number;
}

export interface Answer extends Totals {
  readonly picked: PickedPoint[];
}

/** A computation that yields a question whenever it needs a pass. */
export type Run<T> = AsyncGenerator<Question, T, Answer>;

export const costOf = ({ costs }: Totals): number => costs.reduce((a, b) => a + b, 0);

const isStep = (question: Question): question is Step => question.since !== undefined;

function keepFarthest<T extends { distance: number }>(points: T[], count: number | undefined): T[] {
  return count === undefined ? points : points.sort((a, b) => b.distance - a.distance).slice(0, count);
}

/** Gives the function that adds, to the points picked so far, those of the block that was last assigned. */
function picker({ draw, farthest }: Question, partition: number) {
  const random = seededRandom(draw?.seed ?? 0, partition);
  return (before: PickedPoint[], block: Block, { labels, distances }: Assigner): PickedPoint[] => {
    if (!draw && !farthest) return before;
    const toBeat = before.length === farthest ? before[farthest - 1].distance : 0;
    const chosen: { index: number; distance: number }[] = [];
    for (let index = 0; index < block.count; index++) {
      const distance = distances[index];
      if (distance > (draw ? random() * draw.certainAt : toBeat)) chosen.push({ index, distance });
    }
    for (const { index, distance } of keepFarthest(chosen, farthest)) {
      before.push({ point: pointAt(block, index), label: labels[index], distance });
    }
    return keepFarthest(before, farthest);
  };
}

/** Null if there are no points. */
export function answerAll(blocks: Iterable<Block>, questions: readonly Question[], partition = 0): Answer[] | null {
  const steps = questions.filter(isStep);
  const whole = questions.filter((question): boolean => !isStep(question));
  // Each fit starts with such a pass, which gives it all the room for notes.
  if (steps.length === 0) forgetNotes();
  const centerSets = whole.map(({ centers }) => centers);
  const pickers = whole.map((question) => picker(question, partition));
  const picked = whole.map((): PickedPoint[] => []);
  let assigner: Assigner | undefined;
  let finder: MoveFinder | undefined;
  for (const block of blocks) {
    if (steps.length > 0) {
      finder ??= new MoveFinder(steps, block);
      finder.add(block);
    }
    if (whole.length === 0) continue;
    assigner ??= new Assigner(centerSets, block);
    assigner.load(block);
    for (const [i, pick] of pickers.entries()) {
      assigner.assign(i);
      picked[i] = pick(picked[i], block, assigner);
    }
  }
  if (!assigner && !finder) return null;
  const ofWhole = assigner?.finish().map((totals, i): Answer => ({ ...totals, picked: picked[i] })) ?? [];
  const ofSteps = finder?.finish().map((totals): Answer => ({ ...totals, picked: [] })) ?? [];
  return questions.map((question) => (isStep(question) ? ofSteps : ofWhole).shift() as Answer);
}

function mergeAnswers(a: Answer, b: Answer, farthest: number | undefined): Answer {
  return {
    costs: addInto(a.costs, b.costs),
    sums: addInto(a.sums, b.sums),
    counts: addInto(a.counts, b.counts),
    picked: keepFarthest([...a.picked, ...b.picked], farthest),
  };
}

/** One job. Null if there are no points. */
export async function ask(blocks: RDD<Block>, questions: readonly Question[]): Promise<Answer[] | null> {
  const farthest = questions.map((question) => question.farthest);
  const merge = (a: Answer[], b: Answer[]): Answer[] => a.map((answer, i) => mergeAnswers(answer, b[i], farthest[i]));
  const bytes = sum(questions, ({ centers, since }) => (since ? 2 : 1) * centers.numbers.byteLength);
  const answers = await summarize(blocks, answerAll, questions, merge, bytes);
  if (answers?.some((answer, i) => !isStep(questions[i]) && !Number.isFinite(costOf(answer))))
    throw overflowError("KMeans");
  return answers;
}

/** Takes the runs to their ends, with one job for the next question of each. */
export async function runTogether<T>(blocks: RDD<Block>, runs: readonly Run<T>[]): Promise<T[]> {
  const steps: IteratorResult<Question, T>[] = [];
  for (const run of runs) steps.push(await run.next());
  for (;;) {
    const waiting = steps.flatMap((step, run) => (step.done ? [] : [{ run, question: step.value }]));
    if (waiting.length === 0) return steps.map(({ value }) => value as T);
    const questions = waiting.map(({ question }) => question);
    const answers = await ask(blocks, questions);
    if (!answers) throw noPointsError("KMeans");
    for (const [i, { run }] of waiting.entries()) steps[run] = await runs[run].next(answers[i]);
  }
}

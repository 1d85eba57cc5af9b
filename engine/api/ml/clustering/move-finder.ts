// Finds the points that change their cluster when the centres move. With notes from the last pass it reads little but
// rounded points, which take a quarter of the memory. Without them it works out the same, bit for bit.

import { type Block, capacityOf, type PointBlock, rowsOf, TILE } from "../data/blocks.js";
import { fitFrame } from "./grid.js";
import { CenterSpace, type Layout, type Totals } from "./layout.js";
import { currentNotes, type PartitionNotes, type WordsOfBlocks } from "./notes.js";

/**
 * The kernel keeps a point's candidates in the bits of a word. With more centres there would be little to gain, since
 * the screen then takes most of a pass, and must run twice where there are no notes.
 */
export const MOST_CENTERS_OF_A_STEP = 32;

/** Two sets of as many centres. */
export interface Step {
  readonly since: PointBlock;
  readonly centers: PointBlock;
}

function areSame(a: PointBlock, b: PointBlock): boolean {
  const [left, right] = [rowsOf(a), rowsOf(b)];
  return left.length === right.length && left.every((value, i) => value === right[i]);
}

/** Takes the labels out of the notes, since a task that stops half way leaves them neither old nor new. */
function takeLabels({ labelled }: PartitionNotes, centers: PointBlock): WordsOfBlocks {
  const at = labelled.findIndex((noted) => areSame(noted.centers, centers));
  return at < 0 ? new WeakMap() : labelled.splice(at, 1)[0].labels;
}

/** For one partition, and several steps that share its rounded points. */
export class MoveFinder {
  readonly #notes = currentNotes();
  readonly #partition: PartitionNotes;
  readonly #space: CenterSpace;
  readonly #steps: {
    centers: PointBlock;
    before: Layout;
    after: Layout;
    oldLabels: WordsOfBlocks;
    labels: WordsOfBlocks;
  }[];
  readonly #tilesAt: number;
  readonly #labelsAt: number;
  readonly #listAt: number;

  constructor(steps: readonly Step[], first: Block) {
    const { centers } = steps[0];
    const space = new CenterSpace(centers.dimension);
    space.check(first);
    const { partitions } = this.#notes;
    const partition = partitions.get(first) ?? { frame: fitFrame(centers, first), tiles: new WeakMap(), labelled: [] };
    partitions.set(first, partition);
    const capacity = capacityOf(centers.dimension);
    this.#partition = partition;
    this.#space = space;
    this.#tilesAt = space.reserve((capacity / TILE) * space.tileBytes);
    this.#labelsAt = space.reserve(4 * capacity);
    this.#listAt = space.reserve(8 * capacity);
    this.#steps = steps.map(({ since, centers }) => ({
      centers,
      before: space.layOut(since, partition.frame, 0),
      after: space.layOut(centers, partition.frame, 2 * centers.count),
      oldLabels: takeLabels(partition, since),
      labels: new WeakMap(),
    }));
  }

  add(block: Block): void {
    const space = this.#space;
    space.check(block);
    this.#loadTiles(block);
    const labels = space.words(this.#labelsAt, block.count);
    for (const step of this.#steps) {
      const noted = step.oldLabels.get(block);
      // Its memory is about to hold the new labels, and a partition may have the same block twice.
      step.oldLabels.delete(block);
      if (noted) labels.set(noted);
      else this.#relabel(block, step.before, false);
      this.#relabel(block, step.after, true);
      this.#notes.keep(step.labels, block, labels, noted);
    }
  }

  /**
   * For each step, the totals of the points that each cluster has gained, and then of those that each has lost. All
   * costs are to the new centres. The finder cannot be used again.
   */
  finish(): Totals[] {
    const totals = this.#steps.map(({ after }) => this.#space.totalsOf(after));
    this.#partition.labelled = this.#steps.map(({ centers, labels }) => ({ centers, labels }));
    this.#space.close();
    return totals;
  }

  #relabel(block: Block, layout: Layout, hasLabels: boolean): void {
    const space = this.#space;
    const kernel = space.using(layout);
    const needed = kernel.sift(this.#tilesAt, block.count, this.#labelsAt, Number(hasLabels), this.#listAt);
    if (needed === 0) return;
    space.loadSome(block, space.words(this.#listAt, 2 * needed));
    kernel.relabel(space.points, needed, this.#labelsAt, Number(hasLabels), this.#listAt);
  }

  #loadTiles(block: Block): void {
    const space = this.#space;
    const tiles = space.words(this.#tilesAt, (Math.ceil(block.count / TILE) * space.tileBytes) / 4);
    const noted = this.#partition.tiles.get(block);
    if (noted) {
      tiles.set(noted);
      return;
    }
    space.load(block);
    space.using(this.#steps[0].after).round(space.points, block.count, this.#tilesAt);
    this.#notes.keep(this.#partition.tiles, block, tiles);
  }
}

// Where the points are kept while a learner passes over them. A copy never pushes a cache of the user's out of memory.

import type { CacheCatalog } from "../../../cache/catalog.js";
import { expectsCache } from "../../../driver/reuse/prospects.js";
import { StorageLevel } from "../../../plan/storage-level.js";
import type { OfferedRecords } from "../../../task/loop/flow.js";
import { sum } from "../../../util/collections.js";
import { recordCount } from "../../../values/codec.js";
import type { RDD } from "../../rdd/rdd.js";
import { type Block, type PointBlock, strideOf } from "./blocks.js";
import { type Input, inputOf, type Source, sourceOf } from "./input.js";
import { lendCopy, lendPoints, packPoints, type Reading } from "./packing.js";
import { isSound, lentPointsOf } from "./point-columns.js";
import { scan, scanRecords } from "./scan.js";

/** Of a partition. */
interface Survey {
  /** What its blocks would take. */
  readonly bytes: number;
  /** Whether its batches can serve as blocks. */
  readonly canLend: boolean;
}

const bytesOfPoint = ({ dimension, labels }: PointBlock): number => 8 * strideOf(dimension) + Math.sign(labels.length);

export function measureBlocks(blocks: Iterable<PointBlock>): number {
  let bytes = 0;
  for (const block of blocks) bytes += block.count * bytesOfPoint(block);
  return bytes;
}

export function surveyPartition(offered: OfferedRecords, reading: Reading): Survey {
  if ("records" in offered) return { bytes: measureBlocks(packPoints(offered, reading)), canLend: false };
  let first: PointBlock | undefined;
  let count = 0;
  let canLend = reading.label === undefined;
  for (const batch of offered.batches) {
    first ??= packPoints({ batches: [batch] }, reading).next().value;
    count += recordCount(batch);
    const points = canLend ? lentPointsOf(batch) : null;
    canLend = points !== null && isSound(points);
  }
  return { bytes: first ? count * bytesOfPoint(first) : 0, canLend };
}

const usersCaches = (catalog: CacheCatalog) =>
  catalog.list().filter(({ owner, level }) => owner === "user" && level.useMemory && !level.useOffHeap);

/** Whether partitions of these sizes fit beside the user's caches, even if an executor gets twice its share. */
function hasRoom(catalog: CacheCatalog, sizes: readonly number[]): boolean {
  const total = sum(sizes, (bytes) => bytes);
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0);
  const needed = Math.min(total, Math.max(largest, (2 * total) / catalog.executors.size));
  const caches = usersCaches(catalog);
  const hasRoomOnEach = [...catalog.executors].every(
    ([id, { poolBytes }]) => poolBytes - sum(caches, ({ blocks }) => blocks.sizeOn(id).memoryBytes) > needed,
  );
  // Cached DataFrames are on no executor, and share the same budget.
  return hasRoomOnEach && catalog.freeBytes((cache) => caches.includes(cache)) > total;
}

function isAllInMemory(catalog: CacheCatalog, rdd: RDD<unknown>): boolean {
  const partitions = Array.from({ length: rdd.getNumPartitions() }, (_, partition) => ({ rdd: rdd.id, partition }));
  return partitions.every((block) => [...catalog.copies(block).values()].some(({ inMemory }) => inMemory));
}

type Keep = (blocks: RDD<PointBlock>, level: StorageLevel) => void;

/** One pass, which also fills the records' cache. */
async function surveyCache({ records, reading }: Source): Promise<{ canLend: boolean; sizes: number[] }> {
  const surveys = await scanRecords(records, (_, offered) => [[surveyPartition(offered, reading)]]).collect();
  return {
    canLend: surveys.every(({ canLend }) => canLend) && isAllInMemory(records.context.driver.catalog, records),
    sizes: surveys.map(({ bytes }) => bytes),
  };
}

/** The user's cache serves if it can, or if there is no room for a copy. */
async function fromPersisted(source: Source, keep: Keep): Promise<Input<Block>> {
  const { canLend, sizes } = await surveyCache(source);
  if (canLend) return inputOf(source, lendPoints);
  const input = inputOf(source, packPoints);
  if (hasRoom(source.records.context.driver.catalog, sizes)) keep(input.blocks, StorageLevel.MEMORY_AND_DISK);
  return input;
}

/** An automatic cache serves if it can. It may hold only some of the records, so otherwise a copy is always made. */
async function fromUnpersisted(source: Source, keep: Keep): Promise<Input<Block>> {
  const { context, lineage } = source.records;
  if (source.reading.label === undefined) {
    context.driver.reuse.automatic.otherwiseCopied.add(lineage);
    if (expectsCache(context.driver, lineage) && (await surveyCache(source)).canLend)
      return inputOf(source, lendPoints);
  }
  return copyOf(source, keep);
}

/** The records are computed once. Until then their size is unknown, so beside the user's caches they start on disk. */
async function copyOf(source: Source, keep: Keep): Promise<Input> {
  const { catalog } = source.records.context.driver;
  const input = inputOf(source, packPoints);
  const isAlone = usersCaches(catalog).length === 0;
  keep(input.blocks, isAlone ? StorageLevel.MEMORY_AND_DISK : StorageLevel.DISK_ONLY);
  if (isAlone) return input;
  const sizes = await scan(input.blocks, (_, partition) => [[measureBlocks(partition)]]).collect();
  if (!hasRoom(catalog, sizes)) return input;
  const blocks = scan(input.blocks, function* (_, partition): Generator<PointBlock[]> {
    for (const block of partition) yield [block];
  });
  keep(blocks, StorageLevel.MEMORY_ONLY);
  return { ...input, blocks };
}

/** Points with labels are never lent. */
type BlockFor<R extends Reading> = R extends { readonly label: string } ? PointBlock : Block;

/**
 * Keeps the points while `learn` makes its passes, and no longer. Blocks of points without labels may end anywhere,
 * which `learn` must not let show in its result.
 */
export async function withWorkingCopy<R extends Reading, T>(
  given: unknown,
  reading: R,
  learn: (input: Input<BlockFor<R>>) => Promise<T>,
): Promise<T> {
  const source = await sourceOf(given, reading);
  const copies: RDD<PointBlock>[] = [];
  const keep: Keep = (blocks, level) => {
    copies.push(blocks.setName(`${reading.learner} points`).persist(level));
  };
  try {
    const prepare = source.records.getStorageLevel().isValid ? fromPersisted : fromUnpersisted;
    const input = await prepare(source, keep);
    const copy = reading.label === undefined ? copies.at(-1) : undefined;
    const blocks = copy ? inputOf({ records: copy as RDD<unknown>, reading }, lendCopy).blocks : input.blocks;
    return await learn({ ...input, blocks } as Input<BlockFor<R>>);
  } finally {
    // With a call site this would be the user's `unpersist`, after which reuse forgets what the records cost.
    await Promise.all(copies.map(({ id, context }) => context.driver.catalog.unpersist(id, null)));
  }
}

// Brings together the rows of each partition folder, so that a task writes one file at a time however many it writes.

import type { Batch } from "../../values/batch.js";
import { isFull } from "../../values/batcher.js";
import { BatchWriter, decodeBatch, recordCount } from "../../values/codec.js";
import { KeyIndex } from "../../values/key-index.js";
import type { Shape } from "../../values/shape.js";
import { rowColumnsOf } from "../../values/tuple-columns.js";
import { readAt } from "../bytes.js";
import type { FileSystem, InputFile, OutputFile } from "../file-system.js";
import { MAX_PARTITION_FOLDERS } from "../limits.js";
import { folderPath, type PartitionColumn, type PartitionValue } from "./columns.js";

/** Rows past this much memory go to the spill file. */
const BUFFER_BYTES = 16 * 1024 * 1024;
/** About what a writer takes before it holds a row. */
const WRITER_BYTES = 2048;

interface Group {
  /** Where each of the group's batches starts and ends in the spill file, in turn. */
  readonly spilled: number[];
  /** The rows that follow those: some batches, and then an unfinished one. */
  buffered: Batch[];
  writer: BatchWriter | null;
}

function takeBuffered(group: Group): Batch[] {
  const { buffered, writer } = group;
  [group.buffered, group.writer] = [[], null];
  return writer?.count ? [...buffered, writer.finish()] : buffered;
}

function* batchesOf(group: Group, spillFile: InputFile | undefined): Generator<Batch> {
  const { spilled } = group;
  for (let at = 0; spillFile && at < spilled.length; at += 2) {
    yield readAt(spillFile, spilled[at], spilled[at + 1] - spilled[at]);
  }
  yield* takeBuffered(group);
}

function addGroup(groups: Map<string, Group>, folder: string): Group {
  const group = { spilled: [], buffered: [], writer: null };
  if (groups.set(folder, group).size <= MAX_PARTITION_FOLDERS) return group;
  throw new RangeError(
    `One partition would write more than ${MAX_PARTITION_FOLDERS} folders, which is the limit. ` +
      "Give partitionBy a field with fewer values.",
  );
}

/** Finds the folders of rows, which start with the values of the partitionBy fields. */
class Folders {
  readonly paths: string[] = [];
  readonly #known = new KeyIndex();

  constructor(private readonly columns: readonly PartitionColumn[]) {}

  /** For each row, the place of its folder in `paths`. */
  of(batch: Batch): Int32Array {
    const values = rowColumnsOf(batch, this.columns.length);
    const valuesAt = (i: number): PartitionValue[] => values.map((column) => column.at(i) as PartitionValue);
    const places = new Int32Array(recordCount(batch));
    for (let i = 0; i < places.length; i++) {
      places[i] = this.#known.add(values.length === 1 ? keyOf(values[0].at(i)) : valuesAt(i).map(keyOf));
      this.paths[places[i]] ??= folderPath(this.columns, valuesAt(i));
    }
    return places;
  }
}

/** As a key, -0 would be taken for 0, and it has a folder of its own. */
const keyOf = (value: unknown): unknown => (Object.is(value, -0) ? "-0" : value);

class Gathering {
  readonly groups = new Map<string, Group>();
  #spillFile: OutputFile | undefined;
  #spilledBytes = 0;
  readonly #buffering = new Set<Group>();
  #bufferedBytes = 0;
  /** The last writer's shape spares the next from finding it again. */
  #shape: Shape | undefined;

  constructor(
    private readonly fs: FileSystem,
    private readonly spillPath: string,
  ) {}

  /** For a batch whose rows are all of one folder, as those of sorted records are. */
  addBatch(folder: string, batch: Batch): void {
    const group = this.groups.get(folder) ?? addGroup(this.groups, folder);
    if (group.writer?.count) group.buffered.push(group.writer.finish());
    group.buffered.push(batch);
    this.#buffering.add(group);
    this.#grow(batch.length);
  }

  addRow(folder: string, row: unknown): void {
    const group = this.groups.get(folder) ?? addGroup(this.groups, folder);
    if (!group.writer) {
      group.writer = new BatchWriter(false, this.#shape);
      this.#buffering.add(group);
      this.#bufferedBytes += WRITER_BYTES;
    }
    const { writer } = group;
    const before = writer.bytes;
    writer.add(row);
    const added = writer.bytes - before;
    this.#shape = writer.shape;
    if (isFull(writer)) group.buffered.push(writer.finish());
    this.#grow(added);
  }

  close(): void {
    this.#spillFile?.close();
  }

  #grow(bytes: number): void {
    this.#bufferedBytes += bytes;
    if (this.#bufferedBytes < BUFFER_BYTES) return;
    this.#spillFile ??= this.fs.create(this.spillPath);
    for (const group of this.#buffering) {
      for (const batch of takeBuffered(group)) {
        this.#spillFile.write(batch);
        group.spilled.push(this.#spilledBytes, this.#spilledBytes + batch.length);
        this.#spilledBytes += batch.length;
      }
    }
    this.#buffering.clear();
    this.#bufferedBytes = 0;
  }
}

function gather(gathering: Gathering, batches: Iterable<Batch>, folders: Folders): Map<string, Group> {
  try {
    for (const batch of batches) {
      const places = folders.of(batch);
      if (places.every((place) => place === places[0])) gathering.addBatch(folders.paths[places[0]], batch);
      else for (const [i, row] of decodeBatch(batch).entries()) gathering.addRow(folders.paths[places[i]], row);
    }
  } finally {
    gathering.close();
  }
  return gathering.groups;
}

/** Each folder with its rows, in their order. A folder's rows must be read before the next folder is asked for. */
export function* groupByFolder(
  fs: FileSystem,
  spillPath: string,
  rows: Iterable<Batch>,
  columns: readonly PartitionColumn[],
): Generator<[folder: string, rows: Iterable<Batch>]> {
  const groups = gather(new Gathering(fs, spillPath), rows, new Folders(columns));
  const spillFile = fs.status(spillPath) ? fs.open(spillPath) : undefined;
  try {
    for (const [folder, group] of groups) yield [folder, batchesOf(group, spillFile)];
  } finally {
    spillFile?.close();
    if (spillFile) fs.remove(spillPath);
  }
}

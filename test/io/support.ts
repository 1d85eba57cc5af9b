// Drives sources and saves as the driver and its tasks do, but in this process, so that a property can run often.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { localFileSystem as fs } from "#engine/io/local-file-system.js";
import { readSplit } from "#engine/io/read.js";
import { type SaveFormat, type SaveTarget, save } from "#engine/io/save.js";
import type { Source, Split } from "#engine/io/source.js";
import { runIoAction } from "#engine/io/write.js";
import { sharedFolder } from "../support/folders.js";

const root = sharedFolder();
let made = 0;

/** A path in a folder of its own, where nothing exists yet. */
export const fresh = (name = "out") => join(root, String(made++), name);

export function file(content: string | Uint8Array, name = "data", path = fresh(name)) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function folder(files: Record<string, string | Uint8Array>, path = fresh("in")) {
  for (const [name, content] of Object.entries(files)) file(content, name, join(path, name));
  return path;
}

export const recordsOf = async (split: Split) => [...(await readSplit(fs, split))].flat();

export async function partitions(source: Source, minPartitions = 2) {
  let splits = source.plan(fs, source.list(fs), minPartitions);
  const survey = source.survey?.(splits);
  if (survey) splits = survey.resolve(await Promise.all(survey.splits.map(recordsOf)));
  const results: unknown[][] = [];
  for (const split of splits) results.push(await recordsOf(split));
  return results;
}

export const read = async (source: Source, minPartitions = 2) => (await partitions(source, minPartitions)).flat();

export function targetOf(parts: unknown[][], taskDisk = fs): SaveTarget {
  const run = (request: unknown, records: unknown[][]) =>
    Promise.all(records.map((chunk, partition) => runIoAction(taskDisk, request, [chunk], { partition, attempt: 0 })));
  return {
    fs,
    run: (request) => run(request, parts),
    runWithoutRecords: (request, count) => run(request, Array(count).fill([])),
  };
}

export async function saved(parts: unknown[][], format: SaveFormat) {
  const path = fresh();
  await save(targetOf(parts), path, format);
  return path;
}

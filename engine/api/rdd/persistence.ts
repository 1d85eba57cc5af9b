// Marks an RDD to be cached or checkpointed. Nothing here runs a job.

import { callSite } from "../../closure/call-site.js";
import type { Driver } from "../../driver/driver.js";
import type { CheckpointMark, Lineage } from "../../lineage/lineage.js";
import {
  type PersistOptions,
  requestedLevel,
  StorageLevel,
  type StorageLevelName,
  storageLevelOf,
} from "../../plan/storage-level.js";

export function persist(
  driver: Driver,
  lineage: Lineage,
  given: StorageLevel | StorageLevelName,
  options?: PersistOptions,
): void {
  const level = requestedLevel(given, options);
  const old = driver.catalog.persisted(lineage.id)?.level;
  if (lineage.isLocalCheckpoint) {
    setLevel(driver, lineage, withDisk(level));
  } else if (old && !old.equals(level)) {
    const name = driver.store.label(lineage.id);
    throw new Error(`${name} is already persisted as ${old}. Unpersist it before changing to ${level}.`);
  } else if (level.isValid) {
    setLevel(driver, lineage, level);
  }
  if (level === StorageLevel.DURABLE) driver.durable.rdds.request(lineage, options?.key);
}

export function checkpoint(driver: Driver, lineage: Lineage): void {
  const { checkpointDirectory } = driver;
  if (!checkpointDirectory) throw new Error("checkpoint needs a directory. Call sc.setCheckpointDir first.");
  mark(driver, lineage, { directory: `${checkpointDirectory}/rdd-${lineage.id}`, done: false });
}

export function localCheckpoint(driver: Driver, lineage: Lineage): void {
  if (lineage.checkpoint?.done) return;
  setLevel(driver, lineage, withDisk(driver.catalog.persisted(lineage.id)?.level ?? StorageLevel.MEMORY_ONLY));
  mark(driver, lineage, { done: false });
}

const withDisk = (level: StorageLevel): StorageLevel =>
  level.useDisk ? level : storageLevelOf({ ...level, useDisk: true });

function setLevel(driver: Driver, lineage: Lineage, level: StorageLevel): void {
  const { id } = lineage;
  driver.cleaner.pin(lineage);
  driver.catalog.persist({ id, kind: "rdd", level, site: callSite(), dropBlocks: blockDropper(driver, id) });
}

/** Knows the RDD by its id alone, since the catalog must not keep an RDD reachable. */
function blockDropper(driver: Driver, id: number): () => Promise<void> {
  return () => {
    const lineage = driver.cleaner.lineage(id);
    if (lineage) driver.cleaner.unpin(lineage);
    if (lineage?.isLocalCheckpoint && !lineage.checkpoint?.done) lineage.checkpoint = undefined;
    return driver.release({ rdds: [id] });
  };
}

function mark(driver: Driver, lineage: Lineage, checkpoint: CheckpointMark): void {
  if (!lineage.wasUsed) {
    lineage.checkpoint = checkpoint;
    driver.post({ type: "rddCheckpointMarked", rdd: lineage.id, local: !checkpoint.directory, site: callSite() });
  } else if (!lineage.checkpoint) {
    const name = driver.store.label(lineage.id);
    driver.notice(`${name} will not be checkpointed: mark an RDD before the first job that uses it.`);
  }
}

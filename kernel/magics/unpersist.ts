import { formatBytes } from "../../engine/host.js";
import { type Magic, UsageError } from "./magic.js";
import { rddNamed } from "./rdd-named.js";

export const unpersistMagic: Magic = {
  name: "%unpersist",
  usage: "%unpersist NAME ... | --all",
  help: [
    "Drops RDDs from the cache.",
    "NAME is a variable, or a name that %storage shows. The RDD still works, and computes again.",
    "  --all  drops every RDD but local checkpoints, which could not be computed again",
  ].join("\n"),

  async run(call) {
    const { args, driver, output } = call;
    const all = args.length === 1 && args[0] === "--all";
    if (!all && (args.length === 0 || args.some((word) => word.startsWith("--")))) {
      throw new UsageError(`Usage: ${unpersistMagic.usage}`);
    }
    const caches = driver.store.storage().caches.filter(({ unpersisted }) => !unpersisted);
    const say = (line: string): void => output.stream("stdout", `${line}\n`);
    if (all && caches.length === 0) say("Nothing is persisted.");

    for (const id of new Set(all ? caches.map(({ rdd }) => rdd) : args.map((name) => rddNamed(call, name)))) {
      const cache = caches.find(({ rdd }) => rdd === id);
      if (!cache) say(`${driver.store.label(id)} is not persisted.`);
      else if (cache.localCheckpoint) {
        say(
          `Kept ${cache.label}: it is a local checkpoint, so its data would be lost. Its unpersist() method drops it.`,
        );
      } else {
        await driver.rdd(id)?.unpersist();
        say(
          `Unpersisted ${cache.label}: freed ${formatBytes(cache.memoryBytes)} of memory and ${formatBytes(cache.diskBytes)} of disk.`,
        );
      }
    }
  },
};

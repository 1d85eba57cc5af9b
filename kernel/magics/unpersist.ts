import { callSite, formatBytes } from "../../engine/host.js";
import { type Magic, UsageError } from "./magic.js";
import { cacheNamed } from "./rdd-named.js";

export const unpersistMagic: Magic = {
  name: "%unpersist",
  usage: "%unpersist NAME ... | --all",
  help: [
    "Drops RDDs and DataFrames from the cache.",
    "NAME is a variable, or a name that %storage shows. It still works, and computes again.",
    "  --all  drops every cache but local checkpoints, which could not be computed again",
  ].join("\n"),

  async run(call) {
    const { args, driver, output } = call;
    const all = args.length === 1 && args[0] === "--all";
    if (!all && (args.length === 0 || args.some((word) => word.startsWith("--")))) {
      throw new UsageError(`Usage: ${unpersistMagic.usage}`);
    }
    const { catalog, store } = driver;
    const say = (line: string): void => output.stream("stdout", `${line}\n`);
    if (all && catalog.size === 0) say("Nothing is persisted.");
    const localCheckpoints = new Set(
      store.storage().caches.flatMap((cache) => (cache.localCheckpoint ? cache.rdd : [])),
    );

    for (const id of new Set(
      all ? catalog.list().map((cache) => cache.id) : args.map((name) => cacheNamed(call, name)),
    )) {
      const label = store.label(id);
      const cache = catalog.get(id);
      if (!cache) say(`${label} is not persisted.`);
      else if (localCheckpoints.has(id)) {
        say(`Kept ${label}: it is a local checkpoint, so its data would be lost. Its unpersist() method drops it.`);
      } else {
        const { memoryBytes, diskBytes } = cache.blocks;
        await catalog.unpersist(id, callSite());
        say(`Unpersisted ${label}: freed ${formatBytes(memoryBytes)} of memory and ${formatBytes(diskBytes)} of disk.`);
      }
    }
  },
};

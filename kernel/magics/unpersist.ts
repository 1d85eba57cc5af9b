import { callSite, formatBytes } from "../../engine/host.js";
import { clearDurable } from "./durable.js";
import { type Magic, UsageError } from "./magic.js";
import { cacheNamed } from "./rdd-named.js";

export const unpersistMagic: Magic = {
  name: "%unpersist",
  usage: "%unpersist NAME ... | --all | --durable [NAME ...]",
  help: [
    "Drops RDDs and DataFrames from the cache.",
    "NAME is a variable, or a name that %storage shows. It still works, and computes again. A DURABLE one loses its copy.",
    "  --all      drops every cache but local checkpoints, which could not be computed again",
    "  --durable  removes what %storage --durable lists, from any notebook: all of it, or by name, key or id",
  ].join("\n"),

  async run(call) {
    const { args, driver, output } = call;
    if (args.includes("--durable")) {
      const names = args.filter((word) => word !== "--durable" && word !== "--all");
      return clearDurable(call, names);
    }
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

// The durable store, for `%storage --durable` and `%unpersist --durable`.

import { type Driver, formatBytes, formatCount, sum } from "../../engine/host.js";
import { type Column, tableBundle } from "../charts/table.js";
import { type MagicCall, UsageError } from "./magic.js";

type Store = Driver["durable"]["store"];
type Entry = ReturnType<Store["list"]>[number];

const ID_DIGITS = 8;
const MAX_ROWS = 100;

const idOf = ({ id }: Entry): string => id.slice(0, ID_DIGITS);
const sizeOf = (entries: readonly Entry[]): string => formatBytes(sum(entries, ({ bytes }) => bytes));
const countOf = ({ length }: readonly Entry[]): string => formatCount(length, "durable cache");
/** Swedish writes times as ISO 8601 does, with a space. */
const timeOf = (ms: number): string => new Date(ms).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });

const COLUMNS: readonly Column<Entry>[] = [
  { name: "Name", help: "What it was called in the kernel that kept it", value: ({ manifest }) => manifest.label },
  { name: "Kind", value: ({ manifest }) => (manifest.kind === "rdd" ? "RDD" : "DataFrame") },
  { name: "Key", help: "Without a key, it is found by its lineage", value: ({ manifest }) => manifest.key ?? "" },
  { name: "Size", numeric: true, value: ({ bytes }) => formatBytes(bytes) },
  { name: "Kept", value: ({ manifest }) => timeOf(manifest.createdMs) },
  { name: "Last used", help: "The least recently used goes first", value: ({ usedMs }) => timeOf(usedMs) },
  { name: "Id", value: idOf },
];

export function showDurable({ driver, output }: MagicCall): void {
  const { store } = driver.durable;
  const entries = store.list();
  if (entries.length === 0) {
    const next = "Call persist(StorageLevel.DURABLE) on an RDD or a DataFrame, and run an action.";
    output.display({ "text/plain": `Nothing is kept in ${store.directory}. ${next}` });
    return;
  }
  const use = `${sizeOf(entries)} of ${formatBytes(store.limitBytes)}`;
  const cut = entries.length > MAX_ROWS ? ` These are the ${MAX_ROWS} most recently used.` : "";
  output.display({ "text/plain": `${countOf(entries)} in ${store.directory}: ${use}.${cut}` });
  output.display(tableBundle(COLUMNS, entries.slice(0, MAX_ROWS)));
}

/** Removes the entries that have these names, keys or ids, or with no words all of them. */
export function clearDurable({ driver, output }: MagicCall, words: readonly string[]): void {
  const { store } = driver.durable;
  const all = store.list();
  const named = words.flatMap((word) => {
    const found = all.filter((entry) => [entry.manifest.label, entry.manifest.key, idOf(entry)].includes(word));
    if (found.length > 0) return found;
    throw new UsageError(`No durable cache has the name, key or id ${word}. %storage --durable lists them.`);
  });
  const entries = words.length > 0 ? [...new Set(named)] : all;
  for (const entry of entries) driver.durable.remove(entry);
  if (words.length === 0) store.clear();
  output.stream("stdout", `Removed ${countOf(entries)}: freed ${sizeOf(entries)} in ${store.directory}.\n`);
}

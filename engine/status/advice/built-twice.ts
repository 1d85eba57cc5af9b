import { isLookedAfter, TRIVIAL_MS } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatCount } from "../../util/format.js";
import type { RddRecord } from "../history/rdd-record.js";
import { describeTime, type Finding, type HistoryView, nameOf, persistCall, totalTime } from "./rule.js";

/** The code built equal lineages apart, and each did the work. */
export function builtTwice(history: HistoryView): Finding[] {
  const { lineage } = history;
  const computed = lineage.listed().filter(({ costs }) => costs.fingerprint !== null && costs.ownMs > 0);
  const twins = groups(computed, ({ costs }) => costs.fingerprint)
    .map(withoutReruns)
    .filter(({ length }) => length > 1);
  // Equal RDDs have equal parents, and only the last of them is worth a word.
  const parents = new Set(twins.flat().flatMap(({ created }) => created.parents.map(({ rdd }) => rdd)));
  const relevant = new Set(history.rdds);
  return twins
    .filter((group) => relevant.has(last(group)) && !group.every(({ id }) => parents.has(id)))
    .flatMap((group) => findingFor(history, group) ?? []);
}

/** Running a cell again makes its RDDs again, and no change to the code would spare that. */
function withoutReruns(equal: readonly RddRecord[]): RddRecord[] {
  const newest = last(equal);
  return equal.filter((other) => {
    const [site, newSite] = [other.created.site, newest.created.site];
    const isRebound = other.firstVariable !== null && other.variable === null && other.boundIn !== newest.boundIn;
    const isRetyped = site.cell !== newSite.cell && site.line === newSite.line && site.column === newSite.column;
    return other.variable !== null || other.lastCell === newest.lastCell || !(isRebound || isRetyped || other.released);
  });
}

function findingFor(history: HistoryView, [first, ...copies]: readonly RddRecord[]): Finding | undefined {
  const { lineage, model } = history;
  const shared = lineage.ancestry(first);
  const again = new Set(copies.flatMap((copy) => [...lineage.ancestry(copy)].filter((step) => !shared.has(step))));
  const isTakenCareOf = ({ costs }: RddRecord): boolean => costs.cache?.owner === "kindling" && isLookedAfter(costs);
  if ([first, ...again].some(isTakenCareOf) || first.created.internal || !first.costs.readInFull) return undefined;
  const spent = [...again].flatMap(({ id }) => history.timeIn(id));
  const time = totalTime(spent);
  const { written, read } = model.memoryRates;
  const cachingMs = first.costs.bytes * (written + copies.length * read) * (time.wallMs / time.taskMs);
  const savingMs = time.wallMs - cachingMs;
  if (!(savingMs >= TRIVIAL_MS)) return undefined;

  const copy = last(copies);
  const site = lineage.bindingSite(copy) ?? copy.created.site;
  const level = first.costs.usersCache?.ended === null ? undefined : model.levelFor(first.costs);
  const original = first.variable === null ? "the first, kept in a variable," : `\`${first.variable}\``;
  const persist = level ? ` with \`${persistCall(level)}\`` : "";
  return {
    rdd: copy.id,
    site,
    evidence:
      `${nameOf(history, copy)} has the same code, values and sources as ${lineage.label(first)}, so that work was ` +
      `done ${formatCount(copies.length, "more time")}, which took ${describeTime(time)}.`,
    change: `Build it once${persist}, and use ${original} in place of the copy at ${formatSite(site)}.`,
    level,
    savingMs,
    cells: spent.map(({ cell }) => cell),
    wasted: spent.map(({ cell, wallMs }) => ({ cell, wallMs: (wallMs * savingMs) / time.wallMs })),
  };
}

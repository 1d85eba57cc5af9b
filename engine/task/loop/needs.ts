// How little of its input's records a loop can make do with.

import { fieldsUsed, inputUseOf } from "../../plan/fields-used.js";
import { instantsAreDates } from "../../values/instant.js";
import type { Needs } from "../../values/shape-reader.js";
import type { BoundStep, Sink } from "./fused-loop.js";

/** How many steps at the start of a loop are filters that only read fields. */
export function leadingFilters(steps: readonly BoundStep[]): number {
  const other = steps.findIndex(({ kind, reads }) => kind !== "filter" || !reads);
  return other < 0 ? steps.length : other;
}

/** Whether the records are never changed, and no part of one outlives the call that it is given to. */
function onlyLooks(steps: readonly BoundStep[], sink: Sink<unknown>): boolean {
  for (const { kind, user } of steps) {
    if (!user || user.effects.mutates) return false;
    if (kind !== "filter") return (kind === "map" || kind === "flatMap") && user.effects.givesNew;
  }
  return sink.onlyLooks ?? false;
}

/** Whether no function in the loop looks at a typed array's buffer, and the loop leaves only a total behind. */
export function mayPoolVectors(steps: readonly BoundStep[], sink: Sink<unknown>): boolean {
  return sink.total !== undefined && steps.every(({ user }) => !user?.effects.mutates);
}

export function needsOf(steps: readonly BoundStep[], sink: Sink<unknown>): Needs {
  const filters = steps.slice(0, leadingFilters(steps));
  const { reads, times, encodes } = inputUseOf(steps, sink);
  return {
    lends: onlyLooks(steps, sink),
    fields: encodes ? undefined : reads,
    dates: instantsAreDates() ? reads?.filter((field) => !times?.includes(field)) : undefined,
    firstFields: filters.length > 0 ? fieldsUsed(filters, []) : null,
    keepsDictionaries: true,
  };
}

// After a press on Unpersist or Cancel its row goes. The next row's button must not slide under the pointer, or the
// second half of a slow double-click would press that too.

import type { CacheItem, JobItem, PanelState } from "../../kernel/panel-messages.js";

/** A row that is `gone` only keeps its place. */
export type Row<Item> = Item & { readonly gone?: boolean };

export interface SteadyState extends PanelState {
  readonly caches: readonly Row<CacheItem>[];
  readonly jobs: readonly Row<JobItem>[];
}

/** `now`, with the rows of `pressed` in the order that they had then. */
export function steady(now: PanelState, pressed: PanelState): SteadyState {
  return {
    ...now,
    caches: inPlace(now.caches, pressed.caches, ({ rdd }) => rdd),
    jobs: inPlace(now.jobs, pressed.jobs, ({ key }) => key),
  };
}

function inPlace<Item>(now: readonly Item[], before: readonly Item[], keyOf: (item: Item) => unknown): Row<Item>[] {
  const current = new Map(now.map((item) => [keyOf(item), item]));
  const kept = before.map((item) => current.get(keyOf(item)) ?? { ...item, gone: true });
  return [...new Set([...kept, ...now])] as Row<Item>[];
}

import { formatCount } from "../../engine/host.js";

/** Such as "and 3 more stages". */
export function andMore(count: number, noun?: string): string {
  return `and ${noun === undefined ? `${formatCount(count)} more` : formatCount(count, `more ${noun}`)}`;
}

/** The first `most` of the items, and how many more there are. */
export function listOf(items: readonly string[], most: number, separator = ", ", noun?: string): string {
  const more = items.length > most ? [andMore(items.length - most, noun)] : [];
  return [...items.slice(0, most), ...more].join(separator);
}

import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { seededRandom } from "#engine/values/random.js";
import { here } from "../measure.js";

export const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

/** One week's seeded draws. Small numbers, and the first choices, come most often. */
export function drawsFor(week: number, stream: number) {
  const random = seededRandom(week, stream);
  const skewedBelow = (count: number) => Math.floor(count ** random()) - 1;
  const pick = <T>(choices: T[]) => choices[skewedBelow(choices.length + 1)];
  return { random, skewedBelow, pick };
}

/** A folder with a file for each of four weeks, which is made on first use. */
export function weeklyFolder(name: string, suffix: string, contentsOf: (week: number) => string | Buffer) {
  const folder = here(`../../.cache/bench/${name}`);
  if (existsSync(folder)) return folder;
  mkdirSync(`${folder}.partial`, { recursive: true });
  for (const week of [1, 2, 3, 4]) writeFileSync(`${folder}.partial/week-${week}.${suffix}`, contentsOf(week));
  renameSync(`${folder}.partial`, folder);
  return folder;
}

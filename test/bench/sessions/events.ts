// Four weeks of what a shop's app reports, as gzipped JSON Lines: the same events on every machine.

import { gzipSync } from "node:zlib";
import { drawsFor, WEEK_MS, weeklyFolder } from "./weekly-files.js";

const EVENTS_A_WEEK = 60_000;

function weekOfEvents(week: number, events: number) {
  const { random, skewedBelow, pick } = drawsFor(week, 1);
  const item = () => ({ sku: skewedBelow(5000), cents: 99 + 100 * skewedBelow(200), quantity: 1 + skewedBelow(4) });
  return Array.from({ length: events }, (_, index) => {
    const type = pick(["view", "search", "add", "purchase"]);
    const event = {
      id: Math.floor(random() * 2 ** 48).toString(16),
      at: new Date(Date.UTC(2024, 1, 1) + (week - 1 + index / events) * WEEK_MS).toISOString(),
      type,
      user: {
        id: skewedBelow(50_000),
        country: pick(["DE", "FR", "GB", "PL", "ES", "IT"]),
        plan: pick(["free", "plus"]),
      },
      device: { os: pick(["android", "ios", "web"]), version: `4.${skewedBelow(12)}.${skewedBelow(4)}` },
      basket: type === "add" || type === "purchase" ? Array.from({ length: 1 + skewedBelow(6) }, item) : [],
      loadMs: Math.floor(-Math.log(1 - random()) * 300),
    };
    return `${JSON.stringify(event)}\n`;
  }).join("");
}

export const eventFolder = (scale: number) =>
  weeklyFolder(`events-${scale}`, "jsonl.gz", (week) => gzipSync(weekOfEvents(week, scale * EVENTS_A_WEEK)));

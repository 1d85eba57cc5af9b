// Four weeks of a shop's web log, the same bytes on every machine.

import { drawsFor, WEEK_MS, weeklyFolder } from "./weekly-files.js";

const LINES_A_WEEK = 120_000;
const AGENTS = [
  "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
  "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0 Safari/537.36",
  "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
  "Mozilla/5.0 (compatible; ExampleBot/2.1)",
];

function weekOfLog(week: number, lines: number) {
  const { random, skewedBelow, pick } = drawsFor(week, 0);
  return Array.from({ length: lines }, (_, line) => {
    const client = skewedBelow(50_000);
    const time = new Date(Date.UTC(2024, 1, 1) + (week - 1 + line / lines) * WEEK_MS).toISOString();
    const section = pick(["item", "search", "category", "basket"]);
    const request = `${section === "basket" ? "POST" : "GET"} /${section}/${skewedBelow(5000)}`;
    const query = pick(["", "?from=mail", "?from=advert&page=2"]);
    const status = random() < 0.95 ? 200 : pick([404, 304, 500, 503]);
    const bytes = Math.floor(random() * 100_000);
    const ms = Math.floor(-Math.log(1 - random()) * (section === "search" ? 400 : 80) + bytes / 1000);
    return `10.0.${client >> 8}.${client & 255} - - [${time}] "${request}${query}" ${status} ${bytes} ${ms}ms "${pick(AGENTS)}"\n`;
  }).join("");
}

export const logFolder = (scale: number) =>
  weeklyFolder(`logs-${scale}`, "log", (week) => weekOfLog(week, scale * LINES_A_WEEK));

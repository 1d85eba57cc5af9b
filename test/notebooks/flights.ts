// What flights.ipynb must find on either backend, worked out with plain arrays from counts that DuckDB gives directly.

import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect } from "vitest";
import { VEGA_LITE } from "#kernel/charts/bundle.js";
import { about, DATA, type NotebookRun, readCsv, sum } from "./support.js";

/** From January to June. */
const DAYS = 181;

const percent = ({ late, flights }) => (100 * late) / flights;
const rounded = (value: number) => Math.round(10 * value) / 10;
const dateOf = (day: number) => new Date(Date.UTC(2001, 0, 1 + day)).toISOString();

/** For each airport and day, in order, its flights and how many were late. */
async function dailyCounts() {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const result = await connection.runAndReadAll(
    `SELECT origin, date::DATE - DATE '2001-01-01', count(*), sum((delay > 15)::INT)
     FROM read_parquet($1) GROUP BY ALL ORDER BY ALL`,
    [join(DATA, "flights-3m.parquet")],
  );
  connection.closeSync();
  instance.closeSync();
  return result.getRows().map(([origin, day, flights, late]) => {
    return { origin, day: Number(day), flights: Number(flights), late: Number(late) };
  });
}

/** The eight busiest airports, each with the percentage of late flights on every day. */
async function busiest() {
  const counts = await dailyCounts();
  const cities = new Map(readCsv("airports.csv").map(({ iata, city }) => [iata, city]));
  const airports = [...new Set(counts.map(({ origin }) => origin))].map((origin) => {
    const own = counts.filter((count) => count.origin === origin);
    const all = { flights: sum(own.map(({ flights }) => flights)), late: sum(own.map(({ late }) => late)) };
    return { origin, city: cities.get(origin), all, days: own.filter(({ day }) => day < DAYS).map(percent) };
  });
  return airports.sort((a, b) => b.all.flights - a.all.flights).slice(0, 8);
}

export async function checkFlights({ cells, shown, value }: NotebookRun) {
  const hubs = await busiest();
  expect(await value("await hubs.collect()")).toEqual(
    hubs.map(({ origin, city, all }) => ({
      origin,
      city,
      departures: all.flights,
      percent_late: rounded(percent(all)),
    })),
  );
  expect(cells.daily.text).toBe(String(8 * DAYS));
  const means = Array.from({ length: DAYS }, (_, day) => about(sum(hubs.map(({ days }) => days[day])) / hubs.length));
  expect(cells.plot.result?.[VEGA_LITE].data.values.map(({ y }) => y)).toEqual(means);
  expect(shown("profile")).toContain(`${hubs[0].origin} ×${hubs[0].all.flights.toLocaleString("en-US")}`);

  const worst = hubs.map(({ city, days }) => ({
    city,
    day: dateOf(days.indexOf(Math.max(...days))),
    percent_late: rounded(Math.max(...days)),
    median: rounded([...days].sort((a, b) => a - b)[(DAYS - 1) / 2]),
  }));
  expect(await value("await worst.collect()")).toEqual(worst.sort((a, b) => b.percent_late - a.percent_late));

  const spells = hubs.flatMap(({ city, days }) => {
    const marks = days.map((late) => (late > 100 / 3 ? "x" : " ")).join("");
    return [...marks.matchAll(/x+/g)].map(({ 0: { length }, index }) => {
      return { city, start: dateOf(index), days: length, end: dateOf(index + length) };
    });
  });
  const chart = cells.chart.displays.find((bundle) => bundle[VEGA_LITE]);
  expect(chart?.[VEGA_LITE].data.values).toEqual(spells.sort((a, b) => a.city.localeCompare(b.city)));
  const lengths = [1, 2, 3, 4].map((days) => ({ days, spells: spells.filter((spell) => spell.days === days).length }));
  expect(await value("await lengths.collect()")).toEqual(lengths);

  // What the notebook's text says of these.
  expect(worst.every(({ percent_late }) => percent_late > 50)).toBe(true);
  expect(Math.max(...spells.map(({ days }) => days))).toBe(4);
  expect(lengths[0].spells / spells.length).toBeCloseTo(2 / 3);

  expect(shown("worst")).toMatch(/daily.*cache/);
  expect(shown("dag")).toMatch(/daily.*cache/);
  // Every step is placed in a cell.
  expect(shown("dag")).not.toMatch(/\.js, line/);
  expect(shown("storage")).toMatch(/daily \(MEMORY_AND_DISK.* in memory/);
}

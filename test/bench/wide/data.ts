// The inputs of the wide section: real flights of 2001, in each format, written by neither of the two sides.

import { copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { here } from "../measure.js";

export const DATASETS = here("../../node_modules/vega-datasets/data");
const ALL_FLIGHTS = 3e6;

export const literal = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** A folder with the airports and the files that `script` writes. It is made on first use. */
export async function madeByDuckDb(name: string, script: (folder: string) => string) {
  const folder = here(`../../.cache/bench/${name}`);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.partial`;
  mkdirSync(partial, { recursive: true });
  const database = await DuckDBInstance.create();
  const connection = await database.connect();
  await connection.run(script(partial));
  connection.closeSync();
  database.closeSync();
  copyFileSync(`${DATASETS}/airports.csv`, `${partial}/airports.csv`);
  renameSync(partial, folder);
  return folder;
}

/** The folder that holds so many flights, spread over the whole half year. */
export const flightsFolder = (rows: number) =>
  madeByDuckDb(`flights-${rows}`, (folder) => {
    const copyTo = (name: string, options: string) => `COPY flights TO ${literal(`${folder}/${name}`)} (${options});`;
    const iso = "TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ'";
    return `
      SET TimeZone = 'UTC';
      CREATE TABLE flights AS
        SELECT date::TIMESTAMPTZ AS date, delay::INT AS delay, distance::INT AS distance, origin, destination
        FROM read_parquet(${literal(`${DATASETS}/flights-3m.parquet`)}, file_row_number = true)
        WHERE file_row_number % ${ALL_FLIGHTS / rows} = 0;
      ${copyTo("flights.parquet", `FORMAT parquet, ROW_GROUP_SIZE ${rows / 8}`)}
      ALTER TABLE flights ALTER date TYPE TIMESTAMP;
      ${copyTo("flights.csv", `FORMAT csv, ${iso}`)}
      ${copyTo("flights.txt", "FORMAT csv, HEADER false")}
      ${copyTo("flights.jsonl", `FORMAT json, ${iso}`)}`;
  });

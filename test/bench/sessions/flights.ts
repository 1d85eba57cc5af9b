// The real flights of 2001, and for a larger session the same flights again in each later year.

import { DATASETS, literal, madeByDuckDb } from "../wide/data.js";

export const yearsOfFlights = (years: number) =>
  madeByDuckDb(
    `flight-years-${years}`,
    (folder) => `
      CREATE TABLE flights AS
        SELECT date + to_years(later::INT) AS date, delay, distance, origin, destination
        FROM range(${years}) AS years(later), read_parquet(${literal(`${DATASETS}/flights-3m.parquet`)}, file_row_number = true)
        ORDER BY later, file_row_number;
      COPY flights TO ${literal(`${folder}/flights.parquet`)} (FORMAT parquet, COMPRESSION zstd);
      COPY flights TO ${literal(`${folder}/flights.csv`)} (FORMAT csv, TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ');`,
  );

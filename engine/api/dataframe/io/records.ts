// What the readers of files share.

import type { RowSource } from "../../../driver/sql/source.js";
import { reading } from "../../../io/bytes.js";
import type { FileSystem, InputFile } from "../../../io/file-system.js";
import type { Paths } from "../../../io/listing.js";
import { built } from "../../../io/rows.js";
import type { FileVersion, ReadChunks, Source, Split } from "../../../io/source.js";
import { AnalysisException, type StructField } from "../../../sql/types/index.js";
import { schemaDdl } from "../schema.js";
import type { SessionState } from "../session-state.js";

/** Two reads of the same files in the same way are one relation. */
export function identityOf(
  session: SessionState,
  format: string,
  paths: Paths,
  fields: readonly StructField[],
  options: object = {},
): Pick<RowSource, "id" | "description"> {
  const typed = [paths].flat().map(String);
  const absolute = typed.map((path) =>
    path.includes(",") ? [process.cwd(), path] : session.driver.fileSystem.resolve(path),
  );
  const zone = format === "parquet" ? null : session.conf.timeZone;
  return {
    id: JSON.stringify([format, absolute, schemaDdl(fields), options, zone]),
    description: `${format} ${typed.join(",")}`,
  };
}

/** Reads a source in the driver, since a schema is needed before the call returns. It holds a few records at a time. */
export function* readInDriver<S extends Split & FileVersion>(
  fs: FileSystem,
  source: Source,
  read: (input: InputFile, split: S) => ReadChunks,
): Generator<{ split: S; lists: Iterable<unknown[]> }> {
  const recordsOf = (split: Split): Iterable<unknown[]> =>
    built(reading(fs, split as S, (input) => read(input, split as S)));
  const planned = source.plan(fs, source.list(fs), 1);
  const survey = source.survey?.(planned);
  const splits = survey ? survey.resolve(survey.splits.map((split) => [...recordsOf(split)].flat())) : planned;
  for (const split of splits as S[]) yield { split, lists: recordsOf(split) };
}

/** Runs `infer` once for each version of the files. `options` are all else that its result depends on. */
export function inferOnce<T extends object>(
  session: SessionState,
  source: Source,
  options: unknown,
  infer: () => T,
): T {
  const { driver } = session;
  if (!driver.conf.reusesWork) return infer();
  return driver.reuse.schemas.obtain(() => [source.list(driver.fileSystem), source.description, options], infer);
}

export function checkHasColumns(fields: readonly StructField[], description: string): readonly StructField[] {
  const names = fields.map(({ name }) => name.toLowerCase());
  if (new Set(names).size < names.length) {
    const twice = fields.find((_, i) => names.indexOf(names[i]) < i)?.name;
    throw new AnalysisException(
      "COLUMN_ALREADY_EXISTS",
      `${description} has two columns named \`${twice}\`, in some case.`,
    );
  }
  if (fields.length > 0) return fields;
  throw new AnalysisException(
    "UNABLE_TO_INFER_SCHEMA",
    `${description} has no columns to find a schema from. Give one.`,
  );
}

import { parseTableName } from "../../../sql/index.js";
import { AnalysisException } from "../../../sql/types/index.js";
import type { Frame } from "../frame.js";
import { FORMATS, readFiles } from "../io/reader.js";
import type { SessionState } from "../session-state.js";

/** The temporary views at one moment. It never changes, so a query that is analysed later means what it did. */
export class Views {
  /** By their names in lower case. */
  constructor(private readonly frames: ReadonlyMap<string, Frame> = new Map()) {}

  get(name: readonly string[]): Frame | undefined {
    return name.length === 1 ? this.frames.get(name[0].toLowerCase()) : undefined;
  }

  all(): Frame[] {
    return [...this.frames.values()];
  }

  names(): string[] {
    return [...this.frames.keys()].sort();
  }

  with(name: string | readonly string[], frame: Frame, replace: boolean): Views {
    const parts = typeof name === "string" ? parseTableName(name) : name;
    if (parts.length > 1) {
      throw new AnalysisException(
        "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
        `A view's name has one part: ${parts.join(".")}.`,
      );
    }
    if (!replace && this.get(parts)) {
      const problem = `The temporary view \`${parts[0]}\` exists. Replace it, drop it, or choose another name.`;
      throw new AnalysisException("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", problem);
    }
    return new Views(new Map(this.frames).set(parts[0].toLowerCase(), frame));
  }

  without(name: string): Views {
    return new Views(new Map([...this.frames].filter(([own]) => own !== name.toLowerCase())));
  }

  /** A view keeps its name against a variable's. */
  withVariables(variables: readonly (readonly [name: string, frame: Frame])[]): Views {
    return new Views(
      new Map([...variables.map(([name, frame]) => [name.toLowerCase(), frame] as const), ...this.frames]),
    );
  }
}

/** A view, else a table of the warehouse, else files that are named as in parquet.`path`. */
export function findTable(session: SessionState, views: Views, name: readonly string[]): Frame | undefined {
  const format = name.length === 2 ? FORMATS.find((known) => known === name[0].toLowerCase()) : undefined;
  if (format) return readFiles(session, format, name[1], new Map());
  return views.get(name) ?? session.warehouse.find(name)?.frame;
}

export function tableNotFound(name: readonly string[]): AnalysisException {
  return new AnalysisException("TABLE_OR_VIEW_NOT_FOUND", `There is no table or view \`${name.join(".")}\`.`);
}

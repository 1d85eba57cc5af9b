/** A file that cannot be read as asked. The message names the file, the place in it and what to change. */
export class FileFormatError extends Error {
  override readonly name = "FileFormatError";

  constructor(path: string, line: number | null, problem: string) {
    super(`${path}${line === null ? "" : `, line ${line}`}: ${problem}`);
  }
}

/** A value for a message: in quotes, with control characters spelled out, and short. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

export function listed(names: readonly string[]): string {
  return names.slice(0, 30).map(quoted).join(", ") + (names.length > 30 ? ` and ${names.length - 30} more` : "");
}

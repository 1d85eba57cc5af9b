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

const FULL_DISK = /ENOSPC|EDQUOT|EFBIG|No space left on device|quota exceeded|QuotaExceededException|File too large/i;

/** The system's own message for a full disk names no path, or a hidden one. Any other error is given back as it is. */
export function explainFullDisk(error: unknown, destination: string): unknown {
  if (!(error instanceof Error && "syscall" in error && FULL_DISK.test(error.message))) return error;
  const problem = `Cannot save ${destination}: there is no space left for it (${error.message}).`;
  return new Error(`${problem} Free some space, or save to another disk.`, { cause: error });
}

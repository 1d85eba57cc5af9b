// The requests that an editor sends as the user types. Jupyter counts code points; JavaScript, UTF-16 units.

import type { Language } from "./language.js";
import type { CursorRequest } from "./messages.js";

export async function complete(language: Language, request: CursorRequest): Promise<object> {
  const { matches, start, end } = await language.complete(request.code, offsetOf(request));
  const range = { start: codePointsBefore(request.code, start), end: codePointsBefore(request.code, end) };
  return {
    status: "ok",
    matches: matches.map(({ text }) => text),
    cursor_start: range.start,
    cursor_end: range.end,
    metadata: { _jupyter_types_experimental: matches.map((match) => ({ ...match, ...range })) },
  };
}

export async function inspect(language: Language, request: CursorRequest): Promise<object> {
  const data = await language.inspect(request.code, offsetOf(request));
  return { status: "ok", found: data !== null, data: data ?? {}, metadata: {} };
}

export async function isComplete(language: Language, code: string): Promise<object> {
  const status = await language.isComplete(code);
  if (status !== "incomplete") return { status };
  const lastLine = code.slice(code.lastIndexOf("\n") + 1);
  const indent = lastLine.slice(0, lastLine.length - lastLine.trimStart().length);
  return { status, indent: /[{[(]$/.test(lastLine.trimEnd()) ? `${indent}  ` : indent };
}

function offsetOf({ code, cursor_pos }: CursorRequest): number {
  return [...code].slice(0, Math.max(0, cursor_pos)).join("").length;
}

function codePointsBefore(code: string, offset: number): number {
  return [...code.slice(0, offset)].length;
}

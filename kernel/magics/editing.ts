// Completion and hover help on a magic's line.

import type { Driver } from "../../engine/host.js";
import type { Completions, MimeBundle } from "../protocol/language.js";
import { allSteps, type MagicStep, type ParsedCell } from "./parser.js";
import { describeMagic, findMagic, isMagic, MAGICS } from "./registry.js";
import { SHELL_MAGIC } from "./shell-line.js";
import { SQL_MAGIC } from "./sql.js";

function magicAt(cell: ParsedCell, position: number): MagicStep | undefined {
  const magics = allSteps(cell.steps).filter((step) => step.kind === "magic");
  // Until its name is whole, `!isRea` looks like a command, and it must complete as code.
  return magics.find(({ name, start, end }) => name !== SHELL_MAGIC && start <= position && position <= end);
}

/** Null where the cursor is in code. */
export function completeMagic(code: string, cell: ParsedCell, position: number, driver: Driver): Completions | null {
  const line = code.slice(0, position).split("\n").at(-1) as string;
  const typed = line.split(/\s/).at(-1) as string;
  const magic = magicAt(cell, position);
  const offer = (words: readonly string[], type: string): Completions => ({
    matches: words.filter((word) => word.startsWith(typed)).map((text) => ({ text, type })),
    start: position - typed.length,
    end: position,
  });
  const names = MAGICS.map(({ name }) => name).filter((name) => name !== SHELL_MAGIC);
  if (/^\s*%%?$/.test(line) || (magic && line.trimStart() === typed)) return offer(names, "magic");
  if (!magic) return null;
  if (magic.name === "%help")
    return offer(typed.startsWith("%") ? names : [...new Set(names.map((name) => name.replace(/^%+/, "")))], "magic");
  if (magic.name === "%config")
    return offer(
      driver.conf.list().map(({ key }) => `${key}=`),
      "property",
    );
  const usage = isMagic(magic.name) ? findMagic(magic.name).usage : "";
  const rdds = [...driver.variables()].filter(([, value]) => driver.idOf(value) !== null).map(([name]) => name);
  return offer([...(usage.includes("NAME") ? rdds : []), ...(usage.match(/--[\w-]+/g) ?? [])], "instance");
}

/** Whether the cursor is in the body of `%%sql`. */
export function isInSql(cell: ParsedCell, position: number): boolean {
  return allSteps(cell.steps).some((step) => step.kind === "magic" && step.name === SQL_MAGIC && position > step.end);
}

export function inspectMagic(cell: ParsedCell, position: number): MimeBundle | null {
  const magic = magicAt(cell, position);
  return magic && isMagic(magic.name) ? { "text/plain": describeMagic(findMagic(magic.name)) } : null;
}

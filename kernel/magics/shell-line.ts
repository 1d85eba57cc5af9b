// Tells `!ls` from JavaScript's `!done`.

export const SHELL_MAGIC = "!";

/** The first word, if it could be a program's name or path, and the rest of the line. */
const COMMAND = /^!\s*(?:([\p{ID_Start}$_][\p{ID_Continue}$]*)|\.{0,2}\/[\w.]|~\/)(.*)$/u;
const KEYWORDS = new Set(
  "async await class delete false function import new null super this true typeof void yield".split(" "),
);
/** What follows a name that is called, indexed or compared, or that ends a statement. */
const AS_CODE = /^([([`!;]|\?\.|\s*(=|!=|\?))/;
/** A second word, or an option with two dashes: no expression goes on so. */
const AS_COMMAND = /^[\w-]*\s+(?!(in|instanceof|as|satisfies)\b)(--\w|[\p{L}\p{N}_"'])/u;
/** A regular expression whose method is called, which starts as a path does. */
const TESTS_PATTERN = /^!\s*\/.*\/[a-z]*\.\w+\(/;

/** Whether a line that starts a statement with `!` is a command. In doubt it is code, which the type check can refuse. */
export function isShellLine(line: string, cell: string, isVariable: (name: string) => boolean): boolean {
  const [, name, rest] = COMMAND.exec(line) ?? [];
  if (rest === undefined) return false;
  if (name === undefined) return !TESTS_PATTERN.test(line);
  if (KEYWORDS.has(name) || AS_CODE.test(rest) || /^(\.[\w$]+)+[([]/.test(rest)) return false;
  return isVariable(name) || isDeclaredIn(cell, name) ? AS_COMMAND.test(rest) : true;
}

/** A function or an import can be used above its line. */
function isDeclaredIn(cell: string, name: string): boolean {
  const declarations =
    cell.match(/\b(function[\s*]+|(var|let|const|class)\s+)[\p{ID_Continue}$]+|^\s*import\s[^"']*/gmu) ?? [];
  return declarations.some((declaration) => declaration.match(/[\p{ID_Continue}$]+/gu)?.includes(name));
}

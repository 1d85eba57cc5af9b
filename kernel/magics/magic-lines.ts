// Tells a magic from a `%` or a `!` that belongs to the code: in a string, a comment, brackets or an unfinished expression.

import { type Token, tokenizer, tokTypes } from "acorn";
import { isShellLine, SHELL_MAGIC } from "./shell-line.js";
import { SQL_MAGIC } from "./sql.js";

export interface Vocabulary {
  isMagic(name: string): boolean;
  isVariable(name: string): boolean;
}

export interface MagicLine {
  readonly name: string;
  readonly start: number;
  /** The end of its line. */
  readonly end: number;
}

const MAGIC = /(%%?[a-zA-Z][\w-]*)(?=\s|$)[^\r\n]*/y;
const OPENERS = new Set([tokTypes.parenL, tokTypes.bracketL, tokTypes.braceL, tokTypes.dollarBraceL]);
const CLOSERS = new Set([tokTypes.parenR, tokTypes.bracketR, tokTypes.braceR]);

export function findMagicLines(code: string, vocabulary: Vocabulary): MagicLine[] {
  const found: MagicLine[] = [];
  if (!/^[ \t]*[%!]/m.test(code)) return found;
  const mentioned = new Set<string>();
  let depth = 0;
  let previous: Token | undefined;

  /** After an operand, `%name` could be a remainder. It is if `name` is a variable and no magic. */
  const magicAt = (start: number): MagicLine | undefined => {
    MAGIC.lastIndex = start;
    const [line, name] = MAGIC.exec(code) ?? [];
    if (!line || depth > 0 || !startsLine(code, start)) return undefined;
    const followsOperand = previous && previous.type !== tokTypes.semi;
    const isVariable = mentioned.has(name.slice(1)) || vocabulary.isVariable(name.slice(1));
    return followsOperand && isVariable && !vocabulary.isMagic(name)
      ? undefined
      : { name, start, end: start + line.length };
  };

  const commandAt = (start: number): MagicLine | undefined => {
    const awaitsOperand = previous?.type !== tokTypes.semi && (previous?.type as { beforeExpr?: boolean })?.beforeExpr;
    if (depth > 0 || awaitsOperand || !startsLine(code, start)) return undefined;
    const [line] = code.slice(start).split(/[\r\n]/, 1);
    const isVariable = (name: string): boolean => mentioned.has(name) || vocabulary.isVariable(name);
    return isShellLine(line, code, isVariable) ? { name: SHELL_MAGIC, start, end: start + line.length } : undefined;
  };

  /** Reads up to the next magic, or past something that only TypeScript can read. Gives where to go on. */
  const scanFrom = (offset: number): number => {
    try {
      for (const token of tokenizer(code.slice(offset), { ecmaVersion: "latest" })) {
        const start = offset + token.start;
        const magic =
          token.type === tokTypes.modulo
            ? magicAt(start)
            : code[start] === "!" && token.type === tokTypes.prefix && commandAt(start);
        const isProperty = previous?.type === tokTypes.dot || previous?.type === tokTypes.questionDot;
        previous = magic ? undefined : token;
        if (magic) {
          found.push(magic);
          return magic.name === SQL_MAGIC ? code.length : magic.end;
        }
        if (token.type === tokTypes.name && !isProperty) mentioned.add(code.slice(start, offset + token.end));
        else if (OPENERS.has(token.type)) depth++;
        else if (CLOSERS.has(token.type)) depth--;
      }
      return code.length;
    } catch (error) {
      const { message, pos = 0 } = error as SyntaxError & { pos?: number };
      return /^Unterminated (template|comment)/.test(message) ? code.length : offset + pos + 1;
    }
  };

  for (let offset = 0; offset < code.length; ) offset = scanFrom(offset);
  return found;
}

function startsLine(code: string, position: number): boolean {
  let before = position - 1;
  while (code[before] === " " || code[before] === "\t") before--;
  return before < 0 || code[before] === "\n" || code[before] === "\r";
}

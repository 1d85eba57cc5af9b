// Tells a magic from a `%` that belongs to the code: in a string, a comment, brackets or an unfinished expression.

import { type Token, tokenizer, tokTypes } from "acorn";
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
  if (!/^[ \t]*%/m.test(code)) return found;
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

  /** Reads up to the next magic, or past something that only TypeScript can read. Gives where to go on. */
  const scanFrom = (offset: number): number => {
    try {
      for (const token of tokenizer(code.slice(offset), { ecmaVersion: "latest" })) {
        const magic = token.type === tokTypes.modulo && magicAt(offset + token.start);
        previous = magic ? undefined : token;
        if (magic) {
          found.push(magic);
          return magic.name === SQL_MAGIC ? code.length : magic.end;
        }
        if (token.type === tokTypes.name) mentioned.add(code.slice(offset + token.start, offset + token.end));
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

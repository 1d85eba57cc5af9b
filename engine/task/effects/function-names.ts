// The names through which a function of a module can reach state.

import type { AnyNode, Program } from "acorn";
import { parseLoosely } from "../../closure/source.js";
import { analyzeScopes } from "../../closure/syntax.js";

const NAME = /[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;
const MOST_PATH_LENGTH = 200;

export interface FunctionNames {
  /** The variables that it takes from outside, each with whether it assigns to it. */
  readonly variables: ReadonlyMap<string, boolean>;
  /** The members that it takes of those variables, or of `this`. */
  readonly members: readonly string[];
}

/** Every word of some code that could be a name. */
export function wordsOf(code: string): string[] {
  return code.match(NAME) ?? [];
}

export function namesIn(text: string): FunctionNames {
  const parsed = parseFunction(text);
  if (!parsed) return { variables: new Map(wordsOf(text).map((word) => [word, true])), members: wordsOf(text) };
  const variables = new Map<string, boolean>();
  const members = [...text.matchAll(/\bthis\.([\w$]+)/g)].map(([, member]) => member);
  for (const reference of analyzeScopes(parsed.program).globalScope?.through ?? []) {
    const { name, end } = reference.identifier as AnyNode & { name: string };
    variables.set(name, variables.get(name) || reference.isWrite());
    const path = /^(\??\.[\w$]+)+/.exec(parsed.code.slice(end, end + MOST_PATH_LENGTH));
    members.push(...wordsOf(path?.[0] ?? ""));
  }
  return { variables, members };
}

/** The text of a method is no expression until it is put in an object. */
function parseFunction(text: string): { code: string; program: Program } | null {
  for (const code of [`(${text})`, `({${text}})`]) {
    try {
      return { code, program: parseLoosely(code) };
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  return null;
}

// Which of TypeScript's complaints stop a cell, and how they read in a notebook.

import type TypeScript from "typescript";
import { ts } from "./typescript.js";

/** Notebook code may leave types out. The option stays on, since without it `[]` could hold nothing. */
const IMPLICIT_ANY = new Set([
  2683, 7005, 7006, 7008, 7009, 7010, 7011, 7015, 7016, 7017, 7018, 7019, 7022, 7023, 7024, 7031, 7032, 7033, 7034,
  7051, 7053, 7055, 7057,
]);
const MISSING_MODULE = 2307;
const ASSIGNS_TO_IMPORT = 2632;
const FORGOT_AWAIT = 2773;

/** An aggregation's overload for `[]` and `null` has nothing to say about any other zero. */
const OVERLOAD_FOR_OTHER_ZEROS = /\n {2}Overload \d of \d, '\((this: .*, )?zero: never,.*(\n {4}.*)*/g;

/** What to change, for the mistakes with RDDs that TypeScript words in its own terms. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/'this' of type 'RDD<Pair</, "This operator needs [key, value] pairs. Make them with map or keyBy."],
  [
    /'this' of type 'RDD<number>'/,
    "This action needs numbers. Convert the records with map, and drop missing ones with filter((x) => x !== null).",
  ],
  [
    /does not exist on type '(Records|IterableIterator)</,
    "A partition is an iterator. Loop over it with for…of, or make it an array with [...records].",
  ],
  [
    /^Type 'RDD<.*\[Symbol\.iterator\]/,
    "Bring the records to the notebook first, with await and collect() or take(n).",
  ],
];

/** TypeScript reads `const pairs = [["a", 1]]` as lists. Tasks check that each is a pair. */
const LIST_AS_PAIR = /^Type '.*\[\]' is not assignable to type 'Pair<.*\nTarget requires 2 /;

const MERGES = /^(reduce|treeReduce|fold|reduceByKey|reduceByKeyLocally|foldByKey)$/;
/** A merge may outgrow the type that was inferred for one record: `0 | 1`, `[value]` or `[x, y]`. */
const OUTGROWN = [
  /(^|\n)Type 'number' is not assignable to type '[-\d. |]+'\.$/,
  /\n.*(requires|allows only) 1\b.*$/,
  /^Type '(.+)\[\]' is not assignable to type '\[\1(, \1)*\]'\.\n/,
];

export function isForgiven(diagnostic: TypeScript.Diagnostic): boolean {
  if (IMPLICIT_ANY.has(diagnostic.code)) return true;
  const allowed = isInMerge(diagnostic) ? [LIST_AS_PAIR, ...OUTGROWN] : [LIST_AS_PAIR];
  return rootCauses(diagnostic.messageText).every((cause) => allowed.some((pattern) => pattern.test(cause)));
}

/** The last two lines of each branch of an explanation. */
function rootCauses(chain: string | TypeScript.DiagnosticMessageChain, above = ""): string[] {
  if (typeof chain === "string") return [chain];
  const { messageText, next = [] } = chain;
  return next.length === 0 ? [above + messageText] : next.flatMap((cause) => rootCauses(cause, `${messageText}\n`));
}

function isInMerge({ file, start = 0 }: TypeScript.Diagnostic): boolean {
  const search = (node: TypeScript.Node): boolean => {
    if (start < node.pos || start >= node.end) return false;
    if (ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)) {
      const { name } = node.expression;
      if (start >= name.pos && MERGES.test(name.text)) return true;
    }
    return ts.forEachChild(node, search) ?? false;
  };
  return file !== undefined && search(file);
}

/** Leaves out how cells are joined, and advice about a tsconfig.json that a notebook does not have. */
export function reword(message: string, { code, relatedInformation = [] }: TypeScript.Diagnostic): string {
  if (code === ASSIGNS_TO_IMPORT) return message.replace("an import", "a constant");
  if (code === MISSING_MODULE && !/'[./]/.test(message))
    return `${message} Install it with npm in the notebook's folder.`;
  const plain = message
    .replace(OVERLOAD_FOR_OTHER_ZEROS, "")
    .replaceAll(/import\("[^"]*"(?:, \{.*?\} \})?\)\./g, "")
    .replace(/ Do you need to change your target library\?.*/, ` Node ${process.versions.node} may not have it.`);
  const remedy = relatedInformation.some((related) => related.code === FORGOT_AWAIT)
    ? "This is a promise. Put await before it."
    : REMEDIES.find(([pattern]) => pattern.test(plain))?.[1];
  return remedy ? `${remedy}\n  ${plain}` : plain;
}

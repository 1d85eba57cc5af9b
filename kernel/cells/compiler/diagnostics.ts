// Which of TypeScript's complaints stop a cell, and how they read in a notebook.

import type TypeScript from "typescript";
import { installRemedy } from "../packages.js";

/** Notebook code may leave types out. The option stays on, since without it `[]` could hold nothing. */
const IMPLICIT_ANY = new Set([
  2683, 7005, 7006, 7008, 7009, 7010, 7011, 7015, 7016, 7017, 7018, 7019, 7022, 7023, 7024, 7031, 7032, 7033, 7034,
  7051, 7053, 7055, 7057,
]);
const MISSING_MODULE = new Set([2307, 2882]);
const ASSIGNS_TO_IMPORT = 2632;
const FORGOT_AWAIT = 2773;

/** An aggregation's overload for `[]` and `null` has nothing to say about any other zero. */
const OVERLOAD_FOR_OTHER_ZEROS = /\n {2}Overload \d of \d, '\((this: .*, )?zero: never,.*(\n {4}.*)*/g;

/** What to change, for the mistakes with RDDs and DataFrames that TypeScript words in its own terms. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/'this' of type 'RDD<PairLike</, "This operator needs [key, value] pairs. Make them with map or keyBy."],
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
  [
    /^(Operator '.*' cannot be applied to types|This comparison .* types) .*'Column'/,
    'JavaScript has no operators for columns. Write F.col("a").gt(1), or SQL in a string: "a > 1".',
  ],
  [/does not exist on type 'DataFrame<.*>'\.$/, 'If this is a column, write df.col("name").'],
  [/^Cannot find name '(col|lit|when|expr|avg|sum|count|desc)'/, "Spark's functions are members of F, as in F.col."],
];

export function isForgiven({ code }: TypeScript.Diagnostic): boolean {
  return IMPLICIT_ANY.has(code);
}

/** Leaves out how cells are joined, and advice about a tsconfig.json that a notebook does not have. */
export function reword(message: string, { code, relatedInformation = [] }: TypeScript.Diagnostic): string {
  if (code === ASSIGNS_TO_IMPORT) return message.replace("an import", "a constant");
  const missing = MISSING_MODULE.has(code) && /'([^./][^']*)'/.exec(message)?.[1];
  if (missing) return `${message} ${installRemedy(missing)}`;
  const plain = message
    .replace(OVERLOAD_FOR_OTHER_ZEROS, "")
    .replaceAll(/import\("[^"]*"(?:, \{.*?\} \})?\)\./g, "")
    .replace(/ Do you need to change your target library\?.*/, ` Node ${process.versions.node} may not have it.`);
  const remedy = relatedInformation.some((related) => related.code === FORGOT_AWAIT)
    ? "This is a promise. Put await before it."
    : REMEDIES.find(([pattern]) => pattern.test(plain))?.[1];
  return remedy ? `${remedy}\n  ${plain}` : plain;
}

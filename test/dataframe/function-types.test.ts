import { expect, test } from "vitest";
import { F } from "#engine/index.js";
import { FUNCTIONS } from "#engine/sql/functions/index.js";

const HEAD = `// Made from the table of functions by: npx vitest run test/dataframe/function-types.test.ts --update

import type { Column } from "./column.js";
import type { LiteralValue } from "./types.js";

/** A column, a column's name or a constant. */
type Arg = Column | LiteralValue;
/** It is called once, with columns that stand for the values. */
type Lambda = (first: Column, second: Column, third: Column) => Arg;
`;

/** Where the API's arguments are not those of SQL. */
const OWN_PARAMETERS = {
  percentile_cont: "column: Arg, share: Arg",
  percentile_disc: "column: Arg, share: Arg",
  nth_value: "column: Arg, n: number, ignoreNulls?: boolean",
  lag: "column: Arg, offset?: number, otherwise?: Arg, ignoreNulls?: boolean",
  lead: "column: Arg, offset?: number, otherwise?: Arg, ignoreNulls?: boolean",
};

function parameterList(overloads) {
  const lists = overloads.map(({ signature }) => signature.parameters);
  const isRequired = (parameter) => !parameter.optional && !parameter.repeated && !parameter.default;
  const least = Math.min(...lists.map((list) => list.filter(isRequired).length));
  const repeats = lists.flat().some(({ repeated }) => repeated);
  const length = repeats ? least : Math.max(...lists.map((list) => list.length));
  const parameters = Array.from({ length }, (_, i) => {
    const kinds = new Set(lists.flatMap((list) => (list[i] ? [list[i].accepts === "lambda" ? "Lambda" : "Arg"] : [])));
    return `${String.fromCharCode(97 + i)}${i < least ? "" : "?"}: ${[...kinds].join(" | ")}`;
  });
  return [...parameters, ...(repeats ? ["...more: Arg[]"] : [])].join(", ");
}

const offered = FUNCTIONS.filter(({ syntax }) => !syntax);

test("the types and the hover help of F are those of the table", async () => {
  const members = offered.flatMap(({ names, doc, overloads }) =>
    names.flatMap((name) => [
      `  /** ${doc.replaceAll("*/", "* /")} \`${overloads[0].signature.text.trim()}\` */`,
      `  ${name}(${OWN_PARAMETERS[name] ?? parameterList(overloads)}): Column;`,
    ]),
  );
  const text = `${HEAD}\nexport interface SqlFunctions {\n${members.join("\n")}\n}\n`;
  await expect(text).toMatchFileSnapshot("../../engine/api/dataframe/function-types.ts");
});

test("F lists every function", () => {
  expect(Object.keys(F)).toEqual(expect.arrayContaining(offered.flatMap(({ names }) => names)));
});

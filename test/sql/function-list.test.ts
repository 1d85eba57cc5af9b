// `npm run docs:functions` rewrites the list in docs/sql-functions.md.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { COLLECTION_FUNCTIONS } from "#engine/sql/functions/collection/index.js";
import { MATH_FUNCTIONS } from "#engine/sql/functions/core/math.js";
import { ROUNDING_FUNCTIONS } from "#engine/sql/functions/core/rounding.js";
import { DATETIME_FUNCTIONS } from "#engine/sql/functions/datetime/index.js";
import { FUNCTIONS, type FunctionDefinition } from "#engine/sql/functions/index.js";
import { TEXT_FUNCTIONS } from "#engine/sql/functions/text/index.js";
import { JSON_FUNCTIONS } from "#engine/sql/functions/text/json/functions.js";

const PAGE = fileURLToPath(new URL("../../docs/sql-functions.md", import.meta.url));

const among = (list: readonly FunctionDefinition[]) => (definition) => list.includes(definition);

/** A function is listed under the first heading whose test it passes. */
const SECTIONS: Record<string, (definition: FunctionDefinition) => boolean> = {
  Operators: ({ syntax }) => syntax === true,
  Aggregates: ({ kind }) => kind === "aggregate",
  "Window functions": ({ kind }) => kind === "window",
  Generators: ({ kind }) => kind === "generator",
  Mathematics: among([...ROUNDING_FUNCTIONS, ...MATH_FUNCTIONS]),
  JSON: among(JSON_FUNCTIONS),
  "Strings and bytes": among(TEXT_FUNCTIONS),
  "Dates and times": among(DATETIME_FUNCTIONS),
  "Arrays, maps and structs": among(COLLECTION_FUNCTIONS),
  "Conditions, casts, bits and checked arithmetic": () => true,
};

/** Past this many, a function's forms would crowd the page. */
const MOST_FORMS = 6;

const code = (text: string) => `\`${text}\``;

function entry({ names, doc, overloads, since, syntax }: FunctionDefinition) {
  const supported = overloads.filter(({ duck }) => !duck.refuses);
  const forms = new Set(
    supported.map(({ signature }) => signature.text.split("->")[0].trim().replaceAll("exact ", "")),
  );
  const args = syntax || forms.size > MOST_FORMS ? "" : ` ${[...forms].map((form) => code(`(${form})`)).join(" or ")}`;
  return `- **${names.map(code).join(", ")}**${args}: ${doc}${since ? ` Since Spark ${since}.` : ""}`;
}

function list() {
  const headingOf = (definition) => Object.keys(SECTIONS).find((heading) => SECTIONS[heading](definition));
  const sections = Object.keys(SECTIONS).map((heading) => {
    const members = FUNCTIONS.filter((definition) => headingOf(definition) === heading);
    const entries = members.toSorted((a, b) => (a.names[0] < b.names[0] ? -1 : 1)).map(entry);
    return [`### ${heading}`, "", ...entries].join("\n");
  });
  const callable = FUNCTIONS.filter(({ syntax }) => !syntax);
  const names = callable.flatMap((definition) => definition.names);
  return [`There are ${callable.length} functions, with ${names.length} names.`, ...sections].join("\n\n");
}

test("the manual lists the functions of the table", async () => {
  const [written] = /^.*?-->\n/s.exec(readFileSync(PAGE, "utf8"));
  await expect(`${written}\n${list()}\n`).toMatchFileSnapshot(PAGE);
});

test("no two functions share a name", () => {
  const names = FUNCTIONS.flatMap((definition) => definition.names);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

import { type Answer, difference, isRefusal, type Leeway, type Question } from "./answer.js";
import type { Case } from "./generate.js";
import { sparkText } from "./kindling.js";

export interface Engine {
  ask(question: Question): Promise<Answer>;
}

/** How many of a case's failing rows are asked, each in a query of its own. */
const FAILING_ROWS = 2;
/** One in this many answers is asked again, in the text that Kindling would send to a cluster. */
const REPRINT_EVERY = 4;

export interface Comparison extends Question {
  name: string;
  leeway: Leeway;
  expected: Answer;
  outcome: "same rows" | "same error" | "refused" | "fails sooner" | "differs";
  /** What differs, or why it was refused. */
  detail?: string;
}

/** Splits a case so that the rows that fail do not hide the values of the others. */
async function questionsOf({ sql, innerSql, rows, rowWise, timeZone }: Case, kindling: Engine) {
  const ask = async (text: string) => {
    const question = { sql: text, timeZone };
    return { question, actual: await kindling.ask(question) };
  };
  const failingRows = async (query: Case["sql"], among: number[]) => {
    const failing: number[] = [];
    for (const row of among) if ((await ask(query([row]))).actual.error !== undefined) failing.push(row);
    return failing;
  };
  // Whether a failing argument is computed at all depends on the order of evaluation, which Spark leaves open.
  const undecided = innerSql === undefined ? [] : await failingRows(innerSql, rows);
  const usable = rows.filter((row) => !undecided.includes(row));
  if (usable.length === 0) return [];

  const whole = await ask(sql(usable));
  if (!rowWise || whole.actual.error === undefined || whole.actual.columns === undefined) return [whole];
  const failing = await failingRows(sql, usable);
  const passing = usable.filter((row) => !failing.includes(row));
  const parts = [passing, ...failing.slice(0, FAILING_ROWS).map((row) => [row])].filter((part) => part.length > 0);
  return Promise.all(parts.map((part) => ask(sql(part))));
}

/**
 * Whether a malformed string failed its implicit cast beside a NULL argument, where Spark gave NULL without looking at
 * the string. Spark promises no order of evaluation, so this is counted but allowed.
 */
function failsSooner({ sql }: Question, actual: Answer, { rows }: Answer) {
  const sparkGaveNull = rows?.length === 1 && rows[0].at(-1) === null;
  return actual.error === "CAST_INVALID_INPUT" && sparkGaveNull && /\bNULL\b/.test(sql);
}

/** Asks both engines each case. */
export async function compare(cases: readonly Case[], kindling: Engine, spark: Engine) {
  const comparisons: Promise<Comparison>[] = [];
  const judge = async ({ name, leeway }: Case, question: Question, actual: Answer, reprint: boolean) => {
    const expected = await spark.ask(question);
    const result = { ...question, name, leeway, expected };
    if (isRefusal(actual)) return { ...result, outcome: "refused", detail: actual.message } as const;
    if (failsSooner(question, actual, expected)) return { ...result, outcome: "fails sooner" } as const;
    let detail = difference(actual, expected, leeway);
    if (detail === undefined && reprint && actual.error === undefined) {
      const sql = sparkText(question);
      const again = await spark.ask({ ...question, sql });
      const columns = again.columns?.map(([, type], index): [string, string] => [
        actual.columns?.[index]?.[0] ?? "",
        type,
      ]);
      detail = difference({ ...again, columns }, expected, leeway)?.concat(`\n  when printed for Spark as ${sql}`);
    }
    const outcome = detail !== undefined ? "differs" : actual.error === undefined ? "same rows" : "same error";
    return { ...result, outcome, detail } as const;
  };
  for (const each of cases) {
    const questions = await questionsOf(each, kindling);
    // Spark answers one case while DuckDB runs the next.
    await comparisons.at(-1);
    for (const { question, actual } of questions) {
      comparisons.push(judge(each, question, actual, comparisons.length % REPRINT_EVERY === 0));
    }
  }
  return Promise.all(comparisons);
}

export function describeDifference({ sql, timeZone, detail }: Comparison) {
  return `${sql}${timeZone === "UTC" ? "" : ` (in ${timeZone})`}\n  ${detail}`;
}

/** Such as "1200 queries: 1000 same rows, 150 same error, 50 refused". */
export function summarise(comparisons: readonly Comparison[]) {
  const counts = ["same rows", "same error", "refused", "fails sooner", "differs"].map(
    (outcome) => `${comparisons.filter((each) => each.outcome === outcome).length} ${outcome}`,
  );
  return `${comparisons.length} queries: ${counts.join(", ")}`;
}

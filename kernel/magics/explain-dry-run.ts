// `%%explain --dry-run`: every action is refused, and the first one's plan is shown.

import { formatSite, prospectsOf, userFrames } from "../../engine/host.js";
import { andMore } from "../charts/list.js";
import { explainPlan, LAZY } from "./explain-plan.js";
import type { Explanation } from "./explain-render.js";
import type { MagicCall } from "./magic.js";

const MAX_UNRUN_LINES = 6;
const MAX_LINE_LENGTH = 100;

export async function explainDryRun(call: MagicCall): Promise<Explanation> {
  const { driver, cell, runBody } = call;
  const thrown: unknown[] = [];
  const stop = await driver.dryRun(() =>
    runBody().catch((error) => {
      thrown.push(error);
      throw error;
    }),
  );
  driver.nameVariables();
  const advice = driver.store.advice().filter(({ cells }) => cells.includes(cell));
  if (!stop) return { title: "Dry run: the cell ran to its end and called no action", notes: [LAZY], jobs: [], advice };
  const { rdd, action, site } = stop;
  const jobs = [explainPlan(prospectsOf(driver, rdd), rdd, action, driver.planOf(rdd))];
  const subject = `${action} (${formatSite(site)})`;
  if (thrown.length === 0) {
    const note = "No task ran. The cell caught that refusal, as it would any later one, and ran on to its end.";
    return { title: `Dry run: refused ${subject}`, notes: [note], jobs, advice };
  }
  const unrun = unrunLines(call, thrown[0]);
  const notes = unrun.length > 0 ? ["No task ran. These lines were left unrun:", ...unrun] : ["No task ran."];
  return { title: `Dry run: stopped at ${subject}`, notes, jobs, advice };
}

/**
 * The lines that are sure not to have run, going by the statement at the cell's top level that `error` came out of.
 * That need not be the action's own, which may be in a function or have been caught.
 */
function unrunLines({ driver, cell, body }: MagicCall, error: unknown): string[] {
  const place = new RegExp(`\\bcell ${cell}, line (\\d+)\\)?$`);
  const outermost = userFrames(error).findLast((frame) => place.test(frame));
  const line = Number(outermost?.match(place)?.[1]);
  const statement = driver.store.statementAt(cell, line);
  if (!statement) return [];
  const isRefusal = error instanceof Error && error.name === "JobCancelled";
  return linesFrom(body, statement.isStraight && isRefusal ? line : statement.lastLine + 1);
}

/** The lines of code from `first` on, with their numbers. The body starts on the cell's second line. */
function linesFrom(body: string, first: number): string[] {
  const lines = body
    .split("\n")
    .map((text, index) => ({ text: text.trim(), line: index + 2 }))
    .filter(({ text, line }) => line >= first && text !== "" && !text.startsWith("%"));
  const cut = (text: string): string =>
    text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH - 1)}…` : text;
  const shown = lines.slice(0, MAX_UNRUN_LINES).map(({ text, line }) => `  line ${line}: ${cut(text)}`);
  return lines.length > shown.length ? [...shown, `  ${andMore(lines.length - shown.length, "line")}`] : shown;
}

// What the cache that looks after itself saves in whole sessions. Choices: the names of sessions, the parts unasked,
// eviction, reruns, restarts and overhead, and "cells" for the time of each cell.

import { median } from "../measure.js";
import { megabytes, ms, table, times } from "../report.js";
import { cachedBytes, play, type Run, stepsOf, timeCell, warmKernel } from "./play.js";

const SESSIONS = ["logs", "flights", "model", "weeks", "delays", "points", "events"];
const PARTS = { unasked, eviction, reruns, restarts, overhead };
const AUTO = { "kindling.cache": "auto" };
const MANUAL = { "kindling.cache": "manual" };
const EXECUTORS = 2;
const EXECUTOR_BYTES = 4 * 2 ** 30;
const RESERVED_BYTES = 300 * 2 ** 20;

/** A time means nothing unless every cell gave the same answer. */
function compare(session: string, runs: Record<string, Run>, showsCells: boolean) {
  const [first] = Object.values(runs);
  const rows = first.cells.map(({ name }, index) => {
    const cells = Object.entries(runs).map(([way, run]) => ({ way, ...run.cells[index] }));
    if (cells.some(({ answer }) => answer !== cells[0].answer)) {
      throw new Error(`The answers to "${name}" in ${session} differ: ${JSON.stringify(cells)}`);
    }
    return { [session]: name, ...Object.fromEntries(cells.map((cell) => [cell.way, ms(cell.ms)])) };
  });
  if (showsCells) table(rows);
}

/** Each session, and then each at four times the size. */
function atEachSize(sessions: string[]) {
  return [
    ...sessions.map((session) => ({ session, scale: 1, title: session })),
    ...sessions.map((session) => ({ session, scale: 4, title: `${session}, 4x the data` })),
  ];
}

async function unasked(sessions: string[], showsCells: boolean) {
  const rows = [];
  for (const { session, scale, title } of atEachSize(sessions)) {
    const sides = {
      manual: { steps: stepsOf(session, "none"), settings: MANUAL },
      auto: { steps: stepsOf(session, "none"), settings: AUTO },
      byHand: { steps: stepsOf(session, "best"), settings: MANUAL },
    };
    const { manual, auto, byHand } = await play(sides, scale);
    compare(session, { manual, auto, byHand }, showsCells);
    rows.push({
      Session: title,
      "Its load": ms(manual.cells[0].ms),
      "manual, no persist": ms(manual.ms),
      "auto, no persist": ms(auto.ms),
      "manual, best by hand": ms(byHand.ms),
      "auto is faster than manual by": times(manual.ms / auto.ms),
      "auto takes, of the best by hand": `${(auto.ms / byHand.ms).toFixed(2)}x`,
    });
  }
  table(rows);
}

async function eviction(sessions: string[], showsCells: boolean) {
  const rows = [];
  for (const { session, scale, title } of atEachSize(sessions)) {
    const steps = stepsOf(session, "all");
    const roomy = { "spark.executor.memory": "4g" };
    const allBytes = await cachedBytes(steps, { ...MANUAL, ...roomy }, scale);
    const fraction = allBytes / 2 / EXECUTORS / (EXECUTOR_BYTES - RESERVED_BYTES);
    const half = { ...roomy, "spark.memory.fraction": String(fraction) };
    const sides = {
      lru: { steps, settings: { ...MANUAL, ...half } },
      auto: { steps, settings: { ...AUTO, ...half } },
    };
    const { lru, auto } = await play(sides, scale);
    compare(session, { lru, auto }, showsCells);
    rows.push({
      "Everything cached": title,
      "Room for half": megabytes(allBytes / 2),
      "manual (LRU)": ms(lru.ms),
      auto: ms(auto.ms),
      "Faster by": times(lru.ms / auto.ms),
    });
  }
  table(rows);
}

/** Runs each session's first cell again and again, and its last line, which is its action. */
async function reruns(sessions: string[]) {
  const rows = [];
  for (const { session, scale, title } of atEachSize(sessions)) {
    const kernel = await warmKernel(AUTO, scale);
    const typical = async (code: string) => {
      const runs = [];
      for (let run = 0; run < 5; run++) runs.push((await timeCell(kernel, code)).ms);
      return median(runs);
    };
    try {
      const [plain, cached] = (["none", "best"] as const).map((way) => stepsOf(session, way)[0].code as string);
      await kernel.run(plain);
      const unpersisted = await typical(plain);
      await kernel.run(`%unpersist --all`);
      const first = await timeCell(kernel, cached);
      const again = await typical(cached);
      const action = await typical(cached.trimEnd().split("\n").at(-1) as string);
      rows.push({
        "Load cell of": title,
        "First run": ms(first.ms),
        "Re-run": ms(again),
        "Its action alone": ms(action),
        "Beyond the action": ms(again - action),
        "Re-run with no persist": ms(unpersisted),
      });
    } finally {
      await kernel.shutdown();
    }
  }
  table(rows);
}

/** Runs each session's first cell with DURABLE in one kernel, and again in the next. */
async function restarts(sessions: string[]) {
  const loads = sessions.map((session) => stepsOf(session, "durable")[0]);
  const { cells } = (await play({ auto: { steps: [...loads, { name: "restart" }, ...loads], settings: AUTO } })).auto;
  const rows = sessions.map((session, index) => {
    const [first, again] = [cells[index], cells[sessions.length + index]];
    if (first.answer !== again.answer) throw new Error(`The answers to the load cell of ${session} differ`);
    return { "DURABLE load cell of": session, "First run": ms(first.ms), "After a restart": ms(again.ms) };
  });
  table(rows);
}

/** Each cell differs from all before it in its first step. Two kernels take turns at going first. */
async function overhead() {
  const programs = {
    RDD: (n: number) => `
      await sc.textFile(DATA + "/week-*.log", 8).map((line) => line.split(" ")[6].length + ${n}).sum()`,
    "RDD, with a shuffle": (n: number) => `
      await sc.textFile(DATA + "/week-*.log", 8).map((line) => [line.slice(0, 6 + ${n % 5}), line.length + ${n}] as const)
        .reduceByKey((a, b) => a + b).values().sum()`,
    DataFrame: (n: number) => `
      await spark.read.parquet(VEGA + "/flights-3m.parquet").filter("distance > ${n}").groupBy("origin", "destination")
        .agg(F.expr("median(delay) AS delay")).filter("delay > 0").count()`,
  };
  const kernels = [await warmKernel(MANUAL), await warmKernel(AUTO)];
  const rows = [];
  try {
    for (const [name, program] of Object.entries(programs)) {
      const pairs = [];
      for (let n = 0; n < 45; n++) {
        const pair = [];
        for (const side of n % 2 ? [0, 1] : [1, 0]) pair[side] = await timeCell(kernels[side], program(n));
        if (pair[0].answer !== pair[1].answer) throw new Error(`The answers to ${name} differ`);
        pairs.push(pair);
      }
      const ratio = median(pairs.map(([manual, auto]) => auto.ms / manual.ms));
      rows.push({
        "Never repeated": name,
        manual: ms(median(pairs.map(([manual]) => manual.ms))),
        auto: ms(median(pairs.map(([, auto]) => auto.ms))),
        "Overhead, median of 45 pairs": `${(100 * (ratio - 1)).toFixed(1)}%`,
      });
    }
  } finally {
    for (const kernel of kernels) await kernel.shutdown();
  }
  table(rows);
}

export async function sessions(choices: string[]) {
  const among = (names: string[]) => {
    const chosen = names.filter((name) => choices.includes(name));
    return chosen.length > 0 ? chosen : names;
  };
  for (const part of among(Object.keys(PARTS))) await PARTS[part](among(SESSIONS), choices.includes("cells"));
}

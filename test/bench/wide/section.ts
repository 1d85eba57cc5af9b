// Everyday RDD work on real flights, against Scala Spark, at two sizes.

import type { Results } from "../measure.js";
import { checkAgreement, geometricMean, megabytes, ms, table, times } from "../report.js";
import { takeTurns } from "../rounds.js";
import { runSide, SIDES, type Side, WORKLOADS } from "./sides.js";

const SIZES = { small: 1e5, large: 1e6 };
const TITLES: Record<Side, string> = { cell: "Cell", script: "Script", scala: "Scala Spark" };

type Run = Partial<Record<Side, Results>>;

/** Each side's time, and for Kindling's how many times faster than Scala that is. */
function printTimes(title: string, names: string[], run: Run, rounds: Run[]) {
  const { scala } = run;
  const sides = Object.entries(run) as [Side, Results][];
  const rows = names.map((name) => {
    checkAgreement(name, Object.fromEntries(sides.map(([side, results]) => [side, results[name].check])));
    const cells = sides.map(([side, { [name]: own }]) => {
      const ratio = scala && side !== "scala" ? ` (${times(scala[name].ms / own.ms)})` : "";
      return [TITLES[side], ms(own.ms) + ratio];
    });
    const cpu = sides.map(([, results]) => ms(results[name].cpuMs as number)).join(" / ");
    return { [title]: name, ...Object.fromEntries(cells), "CPU time, in that order": cpu };
  });
  table(rows);
  for (const [side] of sides) {
    if (!scala || side === "scala") continue;
    const ratiosIn = (round: Run) => names.map((name) => round.scala[name].ms / round[side][name].ms);
    const ratios = ratiosIn(run);
    const single = rounds.map((round) => times(geometricMean(ratiosIn(round)))).join(", ");
    const least = Math.min(...ratios);
    const slowest = `${names[ratios.indexOf(least)]} at ${times(least)}`;
    console.log(
      `${TITLES[side]}: the geometric mean is ${times(geometricMean(ratios))} (in single rounds ${single}), and the slowest ${slowest}.\n`,
    );
  }
}

function printGrowth(side: Side, names: string[], small: Results, large: Results) {
  const growth = (name: string, measure: "ms" | "peakBytes") => large[name][measure] / small[name][measure];
  table(
    names.map((name) => ({
      [`${TITLES[side]}, with ten times the flights`]: name,
      Time: times(growth(name, "ms")),
      "Peak memory": `${megabytes(small[name].peakBytes)} to ${megabytes(large[name].peakBytes)}`,
    })),
  );
  const [time, memory] = (["ms", "peakBytes"] as const).map((measure) => {
    const worst = names.reduce((a, b) => (growth(b, measure) > growth(a, measure) ? b : a));
    return `${times(growth(worst, measure))}, in ${worst}`;
  });
  console.log(`${TITLES[side]}: time grows at most ${time}, and memory at most ${memory}.\n`);
}

/** `choices` may name workloads, sides and sizes. Of a kind that it does not name, all are run. */
export async function wide(choices: string[]) {
  const known = [...WORKLOADS, ...Object.keys(SIDES), ...Object.keys(SIZES)];
  const unknown = choices.find((choice) => !known.includes(choice));
  if (unknown) throw new Error(`The wide section has no ${unknown}. It has ${known.join(", ")}.`);
  const chosen = <Name extends string>(all: Name[]) => {
    const named = all.filter((name) => choices.includes(name));
    return named.length > 0 ? named : all;
  };
  const names = chosen(WORKLOADS);
  const runs: Record<string, Run> = {};
  for (const size of chosen(Object.keys(SIZES))) {
    const sides = chosen(Object.keys(SIDES) as Side[]).map((side) => [side, () => runSide(side, names, SIZES[size])]);
    const { rounds, best } = await takeTurns(Object.fromEntries(sides));
    printTimes(`${SIZES[size].toLocaleString("en")} flights`, names, best, rounds);
    runs[size] = best;
  }
  for (const side of ["cell", "script"] as const) {
    const [small, large] = [runs.small?.[side], runs.large?.[side]];
    if (small && large) printGrowth(side, names, small, large);
  }
}

// A shared host can halve a program's speed for a minute on end, so the sides of a comparison take turns.

import type { Results } from "./measure.js";
import { checkAgreement } from "./report.js";

const ROUNDS = 3;

/** Each workload's best time and highest peak. */
function bestOf(rounds: Results[]): Results {
  return Object.fromEntries(
    Object.keys(rounds[0]).map((workload) => {
      const results = rounds.map((round) => round[workload]);
      checkAgreement(workload, Object.fromEntries(results.map(({ check }, i) => [`round ${i + 1}`, check])));
      const best = results.reduce((a, b) => (b.ms < a.ms ? b : a));
      return [workload, { ...best, peakBytes: Math.max(...results.map(({ peakBytes }) => peakBytes)) }];
    }),
  );
}

/** Runs each side once in every round. It gives the rounds, and each side's best of them. */
export async function takeTurns(sides: Record<string, () => Promise<Results>>) {
  const rounds: Record<string, Results>[] = [];
  while (rounds.length < ROUNDS) {
    const round: Record<string, Results> = {};
    for (const [side, run] of Object.entries(sides)) round[side] = await run();
    rounds.push(round);
  }
  const best = Object.fromEntries(Object.keys(sides).map((side) => [side, bestOf(rounds.map((round) => round[side]))]));
  return { rounds, best };
}

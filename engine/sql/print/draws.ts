/** Random functions that give a row the same value in each run, so that `r < 0.8` and `r >= 0.8` share no row. */
import type { FromDraws } from "../functions/definition.js";
import { findAll, type Plan, type Typed, type TypedCall } from "../tree/index.js";
import type { Block, Blocks } from "./block.js";
import type { Dialect } from "./dialect.js";

/** Between the seeds of one call's draws. Spark adds the number of the partition to each. */
const SEED_STEP = 2 ** 32;

const recipeOf = (call: TypedCall): FromDraws => call.resolved.definition.fromDraws as FromDraws;

/** The same rows of `plan`, in a block where each random call of `expressions` has a text, by its seed. */
export function withDraws(
  expressions: readonly Typed[],
  input: Block,
  plan: Plan,
  { dialect, blocks }: { dialect: Dialect; blocks: Blocks },
): { block: Block; drawn: ReadonlyMap<number, string> } {
  // A call inside a lambda draws for each element, and not for the row.
  const found = findAll(
    expressions,
    (node) => node.kind === "lambda" || (node.kind === "call" && node.seed !== undefined),
  );
  const calls = new Map(found.flatMap((node) => (node.kind === "call" ? [[node.seed as number, node] as const] : [])));
  if (calls.size === 0) return { block: input, drawn: new Map() };

  const seeds = [...calls].flatMap(([seed, call]) =>
    Array.from({ length: recipeOf(call).count }, (_, index) => seed + index * SEED_STEP),
  );
  const { columns, ...block } = dialect.withDraws(input, seeds, plan, blocks);
  const draws = columns.slice(input.columns.length);
  const drawn = new Map<number, string>();
  for (const [seed, call] of calls) {
    const { count, text } = recipeOf(call);
    drawn.set(seed, text(draws.splice(0, count)));
  }
  return { block: { ...block, columns: columns.slice(0, input.columns.length) }, drawn };
}

import { type MagicCall, UsageError } from "./magic.js";

const MAX_SUGGESTIONS = 12;

/** The id of the RDD or DataFrame that a magic's argument names: a variable, or else a name that the charts show. */
export function rddNamed({ driver, variables }: MagicCall, name: string): number {
  const id = driver.idOf(variables.get(name)) ?? driver.store.find(name);
  if (id !== null) return id;
  const known = [...variables].filter(([, value]) => driver.idOf(value) !== null).map(([variable]) => variable);
  const problem = variables.has(name)
    ? `${name} is not an RDD or a DataFrame.`
    : `There is no RDD or DataFrame called ${name}.`;
  const choices =
    known.length > 0 ? `Try one of: ${known.slice(-MAX_SUGGESTIONS).join(", ")}.` : "No variable holds one yet.";
  throw new UsageError(`${problem} ${choices}`);
}

/** Like `rddNamed`, but what `spark.table` gave stands for its table or view, which is what has the cache. */
export function cacheNamed(call: MagicCall, name: string): number {
  const id = rddNamed(call, name);
  const { catalog, store } = call.driver;
  const table = catalog.get(id) ? undefined : store.snapshot().rdds.find((rdd) => rdd.id === id);
  const owner = table?.operator === "table" ? table.parents[0]?.rdd : undefined;
  return owner !== undefined && catalog.get(owner) ? owner : id;
}

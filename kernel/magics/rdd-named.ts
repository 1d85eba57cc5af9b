import { type MagicCall, UsageError } from "./magic.js";

const MAX_SUGGESTIONS = 12;

/** The id of the RDD that a magic's argument names: a variable, or else a name that the charts show. */
export function rddNamed({ driver, variables }: MagicCall, name: string): number {
  const id = driver.idOf(variables.get(name)) ?? driver.store.find(name);
  if (id !== null) return id;
  const known = [...variables].filter(([, value]) => driver.idOf(value) !== null).map(([variable]) => variable);
  const problem = variables.has(name) ? `${name} is not an RDD.` : `There is no RDD called ${name}.`;
  const choices =
    known.length > 0 ? `Try one of: ${known.slice(-MAX_SUGGESTIONS).join(", ")}.` : "No variable holds one yet.";
  throw new UsageError(`${problem} ${choices}`);
}

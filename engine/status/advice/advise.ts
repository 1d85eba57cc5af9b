import type { Advice } from "../snapshot.js";
import type { History, Rule } from "./rule.js";

const RULES: Rule[] = [];

export function advise(history: History): Advice[] {
  return RULES.flatMap((rule) => rule(history));
}

// Follows which RDDs are in hash order, so that a join of two can merge them.

import { keepsKeys, type Operator } from "../plan/operators.js";
import type { Edge, HashOrder } from "./lineage.js";

/** A merge keeps its inputs' tables in memory together. In a chain of joins, a table every so often frees them. */
const MOST_TABLES = 4;
const ONE_TABLE: HashOrder = { tables: 1 };

const orderOf = ({ parent, shuffle }: Edge): HashOrder | undefined => (shuffle ? undefined : parent.hashOrder);

const tablesOf = (edges: readonly Edge[]): number =>
  edges.reduce((sum, edge) => sum + (orderOf(edge)?.tables ?? Infinity), 0);

export const canMerge = (edges: readonly Edge[]): boolean => tablesOf(edges) <= MOST_TABLES;

export function hashOrderAfter(operator: Operator, edges: readonly Edge[]): HashOrder | undefined {
  switch (operator.kind) {
    case "step":
      return keepsKeys(operator.step.kind) ? orderOf(edges[0]) : undefined;
    case "join":
      return operator.merges ? { tables: tablesOf(edges) } : ONE_TABLE;
    case "aggregate":
    case "subtract":
      return operator.keysOnly ? undefined : ONE_TABLE;
    case "cogroup":
      return ONE_TABLE;
    default:
      return undefined;
  }
}

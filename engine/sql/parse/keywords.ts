/** Spark reserves almost no word, so what a word is depends on what follows it. */
import type { Tokens } from "./tokens.js";

/** Words that go on with the query, where an alias without AS could also stand. */
const CONTINUATIONS = new Set(
  `FROM WHERE GROUP HAVING WINDOW ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET UNION EXCEPT MINUS INTERSECT
   JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI NATURAL ON USING LATERAL PIVOT UNPIVOT TABLESAMPLE FOR SELECT`.split(
    /\s+/,
  ),
);

/** Whether the next word starts a clause. In `SELECT count(*) order, ...` it does not. */
export function seesClause(tokens: Tokens): boolean {
  if (!CONTINUATIONS.has(tokens.peek().key)) return false;
  return tokens.sees("FROM") || ![",", ")", "FROM"].includes(tokens.peek(1).key);
}

/** The alias that comes next, with or without AS, if one does. */
export function readAlias(tokens: Tokens): string | undefined {
  const hasAlias = tokens.accept("AS") || (tokens.seesName() && !seesClause(tokens));
  return hasAlias ? tokens.name() : undefined;
}

/** Seeded queries that stack relational steps on one another. Each step gives the INT columns p, q and r. */

export const TABLES = {
  u: "SELECT * FROM VALUES (1,1,5),(1,2,NULL),(2,2,0),(2,2,0),(3,NULL,1),(NULL,4,2),(NULL,NULL,NULL),(4,0,3) AS t(p,q,r)",
  v: "SELECT * FROM VALUES (1,2,1),(2,NULL,2),(2,3,3),(5,1,NULL),(NULL,2,0),(0,0,0) AS t(p,q,r)",
};

export function randomQueries(seed, count) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (...choices) => {
    const choice = choices[below(choices.length)];
    return typeof choice === "function" ? choice() : choice;
  };
  const column = (table) => `${table}.${pick("p", "q", "r")}`;
  const value = (table) => {
    const [a, b] = [column(table), column(table)];
    return pick(a, a, a, `${below(3)}`, `${a} + ${b}`, `coalesce(${a}, 2)`, `if(${a} IS NULL, 1, ${b})`, `${a} % 2`);
  };
  const test = (left, right = left) =>
    pick(
      () => `${value(left)} ${pick("=", "=", "<", ">=", "<>", "<=>")} ${column(right)}`,
      () => `${column(left)} = ${column(right)} ${pick("AND", "OR")} ${column(right)} IS ${pick("", "NOT ")}NULL`,
    );
  const items = (...texts) => texts.map((text, index) => `${text} AS ${"pqr"[index]}`).join(", ");
  const values = (table) => items(value(table), value(table), value(table));
  const direction = () => pick("", " DESC", " NULLS LAST", " DESC NULLS FIRST");
  const fullOrder = () => pick(["p", "q", "r"], ["r", "p", "q"]).map((key) => `x.${key}${direction()}`);
  const total = () => `CAST(${pick("sum", "min", "max", "count")}(${pick("", "DISTINCT ")}${value("x")}) AS INT)`;

  function query(depth) {
    if (depth === 0) return `SELECT * FROM ${pick("u", "v")}`;
    const [x, y] = [() => `(${query(depth - 1)}) x`, () => `(${query(below(depth))}) y`];
    const join = () => `${x()} ${pick("", "LEFT", "RIGHT", "FULL")} JOIN ${y()}`;
    return pick(
      () => `SELECT ${pick("", "", "DISTINCT ")}${values("x")} FROM ${x()}`,
      () => `SELECT * FROM ${x()} WHERE ${test("x")}`,
      () => `SELECT ${items(value("x"), value("y"), value(pick("x", "y")))} FROM ${join()} ON ${test("x", "y")}`,
      () => `SELECT ${items("p", value("x"), value("y"))} FROM ${join()} USING (p)`,
      () => `SELECT * FROM ${x()} LEFT ${pick("SEMI", "ANTI")} JOIN ${y()} ON ${test("x", "y")}`,
      () => `SELECT ${items("x.q", total(), total())} FROM ${x()} GROUP BY x.q${pick("", ` HAVING count(*) > 1`)}`,
      () => `SELECT ${items("x.p", "x.r", total())} FROM ${x()} GROUP BY ${pick("ROLLUP", "CUBE")}(x.p, x.r)`,
      () => `SELECT ${items(total(), total(), "7")} FROM ${x()}`,
      () => `SELECT ${values("x")} FROM ${x()} ORDER BY ${fullOrder()} LIMIT ${2 + below(5)}${pick("", " OFFSET 1")}`,
      () => `SELECT * FROM ${x()} ORDER BY ${fullOrder()}`,
      () => {
        const call = pick("rank()", "dense_rank()", "count(x.q)", "sum(x.r)");
        const window = `PARTITION BY ${column("x")} ORDER BY ${column("x")}${direction()}`;
        return `SELECT ${items("x.p", value("x"), `CAST(${call} OVER (${window}) AS INT)`)} FROM ${x()}`;
      },
      () =>
        `(${query(depth - 1)}) ${pick("UNION", "UNION", "INTERSECT", "EXCEPT")}${pick("", " ALL")} (${query(below(depth))})`,
      () => `SELECT * FROM ${x()} WHERE ${pick("", "NOT ")}EXISTS (SELECT 1 FROM ${y()} WHERE ${test("x", "y")})`,
      () => `SELECT * FROM ${x()} WHERE ${value("x")} ${pick("", "NOT ")}IN (SELECT ${column("y")} FROM ${y()})`,
      () => {
        const inner = `SELECT CAST(${pick("max", "count")}(y.r) AS INT) FROM ${y()} WHERE y.p = ${column("x")}`;
        return `SELECT ${items("x.p", `(${inner})`, "x.r")} FROM ${x()}`;
      },
      () => `SELECT ${items("x.p", "e", "x.r")} FROM ${x()} LATERAL VIEW explode(array(${value("x")}, x.q)) g AS e`,
      () => {
        const name = `w${below(1000)}`;
        const join = `${name} x ${pick("", "LEFT")} JOIN ${name} y ON ${test("x", "y")}`;
        return `WITH ${name} AS (${query(depth - 1)}) SELECT ${items("x.p", "y.q", value("y"))} FROM ${join}`;
      },
    );
  }
  return Array.from({ length: count }, () => query(2 + below(3)));
}

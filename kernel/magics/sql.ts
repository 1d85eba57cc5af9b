import { DataFrame } from "../../engine/index.js";
import { type Magic, UsageError } from "./magic.js";

export const SQL_MAGIC = "%%sql";

const NAME = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;

/**
 * The TypeScript that a SQL cell stands for, on one line, or null if the cell is malformed. Running it as code gives
 * the result a variable, a type and a place in the notebook, as any other DataFrame has.
 */
export function sqlAsCode(args: readonly string[], sql: string): string | null {
  const [name] = args;
  if (args.length > 1 || (name !== undefined && !NAME.test(name)) || !sql.trim()) return null;
  // JSON leaves these two as they are, and to TypeScript they end a line.
  const text = JSON.stringify(sql).replace(
    /[\u2028\u2029]/g,
    (separator) => `\\u${separator.charCodeAt(0).toString(16)}`,
  );
  return name === undefined ? `$sql(${text})` : `const ${name} = $sql(${text}); ${name}`;
}

export const sqlMagic: Magic = {
  name: SQL_MAGIC,
  usage: "%%sql [NAME]",
  help:
    "Runs the rest of the cell as Spark SQL, and shows the first rows of its last statement.\n" +
    "A variable that holds a DataFrame can be named as a table. NAME becomes a variable that holds the result.",
  async run({ args, body, variables, evaluateBody }) {
    if (sqlAsCode(args, body) === null) {
      throw new UsageError("Put the SQL on the lines below %%sql, and at most a variable's name after it.");
    }
    const [name] = args;
    try {
      return await evaluateBody();
    } catch (error) {
      // As in `const df = df.limit(1)`, the old value is out of reach while the name is being declared.
      const missing = `[TABLE_OR_VIEW_NOT_FOUND] The table or view \`${name}\``;
      if (variables.get(name) instanceof DataFrame && error instanceof Error && error.message.startsWith(missing)) {
        throw new UsageError(`This cell would replace ${name}, which its query reads. Put another name after %%sql.`);
      }
      throw error;
    }
  },
};

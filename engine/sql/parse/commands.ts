/** The statements that are not queries. Those of Spark's that Kindling does not run are refused by name. */
import type { Command, ExplainMode, Options, Query, Statement } from "../tree/index.js";
import type { StructField } from "../types/index.js";
import { readQualifiedName, readText, readType } from "./literals.js";
import { readQuery, readTables, seesQuery, withTables } from "./queries.js";
import type { Tokens } from "./tokens.js";

const OTHER_COMMANDS = new Set(
  `ADD ALTER ANALYZE BEGIN CALL COMMENT COMMIT CREATE DECLARE DELETE DROP EXECUTE GRANT LIST LOAD MERGE MSCK REFRESH
   REPAIR REPLACE RESET REVOKE ROLLBACK SHOW START TRUNCATE UPDATE USE`.split(/\s+/),
);
const TABLE_CLAUSES = ["OPTIONS", "CLUSTERED", "CLUSTER", "LOCATION", "COMMENT", "TBLPROPERTIES", "STORED", "ROW"];

export function readStatement(tokens: Tokens): Statement {
  const first = tokens.peek();
  if (first.kind === "end") throw tokens.error("PARSE_EMPTY_STATEMENT", "There is no statement.");
  const tables = readTables(tokens);
  if (tokens.sees("INSERT")) return { ...readInsert(tokens, tables), at: tokens.placeFrom(first) };
  if (tables.length > 0 || tokens.sees("(") || seesQuery(tokens)) {
    return { kind: "query", query: withTables(tokens, tables) };
  }
  return { ...readCommand(tokens), at: tokens.placeFrom(first) };
}

function readCommand(tokens: Tokens): Command {
  const [first, second] = [tokens.peek(), tokens.peek(1)];
  if (tokens.accept("CREATE")) return readCreate(tokens);
  if (tokens.accept("CACHE")) return readCache(tokens);
  if (tokens.accept("CLEAR", "CACHE")) return { kind: "clearCache" };
  if (tokens.accept("REFRESH", "TABLE")) return { kind: "refresh", name: readQualifiedName(tokens) };
  if (tokens.accept("UNCACHE", "TABLE")) {
    return { kind: "uncache", ifExists: tokens.accept("IF", "EXISTS"), name: readQualifiedName(tokens) };
  }
  if (tokens.accept("DROP", "TABLE") || tokens.accept("DROP", "VIEW")) {
    const what = second.key === "VIEW" ? "view" : "table";
    return { kind: "drop", what, ifExists: tokens.accept("IF", "EXISTS"), name: readQualifiedName(tokens) };
  }
  if (tokens.accept("SHOW", "TABLES") || tokens.accept("SHOW", "VIEWS")) {
    if (tokens.sees("FROM") || tokens.sees("IN")) throw tokens.refusal(`SHOW ${second.key} of another database`);
    const hasPattern = tokens.accept("LIKE") || tokens.peek().kind === "string";
    const what = second.key === "VIEWS" ? "views" : "tables";
    return { kind: "show", what, pattern: hasPattern ? readText(tokens) : undefined };
  }
  if (tokens.acceptAny("DESCRIBE", "DESC")) return readDescribe(tokens);
  if (tokens.accept("EXPLAIN")) return readExplain(tokens);
  if (tokens.accept("SET")) return readSet(tokens);
  if (!OTHER_COMMANDS.has(first.key)) throw tokens.syntaxError("a statement");
  const takesKeyword = ["ALTER", "DROP", "SHOW", "REFRESH", "ANALYZE"].includes(first.key);
  throw tokens.refusal(takesKeyword ? `${first.key} ${second.key}` : first.key);
}

function readCreate(tokens: Tokens): Command {
  const replace = tokens.accept("OR", "REPLACE");
  if (tokens.sees("GLOBAL")) throw tokens.refusal("A GLOBAL TEMPORARY VIEW", "Leave out GLOBAL.");
  if (tokens.sees("VIEW")) throw tokens.refusal("A permanent view", "Use CREATE TEMP VIEW, or CREATE TABLE.");
  if (tokens.accept("TABLE")) return readCreateTable(tokens, replace);
  const temporary = tokens.acceptAny("TEMP", "TEMPORARY");
  if (temporary !== undefined && tokens.accept("VIEW")) return readCreateView(tokens, replace);
  throw tokens.refusal(`CREATE ${temporary === undefined ? "" : "TEMPORARY "}${tokens.peek().key}`);
}

function readCreateView(tokens: Tokens, replace: boolean): Command {
  if (tokens.sees("IF", "NOT")) throw tokens.syntaxError("a name, since a temporary view takes no IF NOT EXISTS");
  const name = readQualifiedName(tokens);
  const hasList = tokens.sees("(");
  if (tokens.peek(hasList ? tokens.pastParentheses(0) : 0).key === "USING") {
    const fields = hasList ? readFields(tokens) : undefined;
    tokens.next();
    const format = tokens.dottedName().join(".").toLowerCase();
    return { kind: "createViewUsing", name, replace, fields, format, options: readOptions(tokens) };
  }
  const columns = hasList ? tokens.nameList() : undefined;
  if (tokens.sees("COMMENT")) throw tokens.refusal("A COMMENT on a view");
  tokens.expect("AS");
  const input = readQuery(tokens);
  return { kind: "createView", name, replace, query: columns ? { kind: "alias", input, columns } : input };
}

function readCreateTable(tokens: Tokens, replace: boolean): Command {
  const ifExists = replace ? "replace" : tokens.accept("IF", "NOT", "EXISTS") ? "ignore" : "error";
  const name = readQualifiedName(tokens);
  if (tokens.sees("LIKE")) throw tokens.refusal("CREATE TABLE LIKE");
  const fields = tokens.sees("(") && !seesQuery(tokens, 1) ? readFields(tokens) : undefined;
  const format = tokens.accept("USING") ? tokens.dottedName().join(".").toLowerCase() : undefined;
  const partitionBy = tokens.accept("PARTITIONED", "BY") ? tokens.nameList() : [];
  if (TABLE_CLAUSES.includes(tokens.peek().key)) throw tokens.refusal(`CREATE TABLE with ${tokens.peek().key}`);
  const table = { kind: "createTable", name, ifExists, format, partitionBy } as const;
  if (fields !== undefined) return { ...table, fields };
  tokens.accept("AS");
  return { ...table, query: readQuery(tokens) };
}

function readFields(tokens: Tokens): StructField[] {
  const readField = (): StructField => {
    const name = tokens.name();
    // Spark pads or checks the values of such a column.
    if (["CHAR", "CHARACTER", "VARCHAR"].includes(tokens.peek().key)) {
      throw tokens.refusal(`A column of the type ${tokens.peek().key}`, "Use STRING.");
    }
    const field = { name, type: readType(tokens) };
    if (tokens.seesName()) throw tokens.refusal(`${tokens.sees("NOT") ? "NOT NULL" : tokens.peek().key} on a column`);
    return field;
  };
  return tokens.parenthesised(() => tokens.list(readField));
}

function readInsert(tokens: Tokens, tables: [string, Query][]): Command {
  tokens.expect("INSERT");
  const overwrite = tokens.accept("OVERWRITE");
  if (!overwrite) tokens.expect("INTO");
  if (tokens.sees("DIRECTORY") || tokens.sees("LOCAL", "DIRECTORY")) {
    throw tokens.refusal("INSERT OVERWRITE DIRECTORY", "Use `df.write`.");
  }
  tokens.accept("TABLE");
  const name = readQualifiedName(tokens);
  if (tokens.sees("PARTITION") || tokens.sees("REPLACE")) throw tokens.refusal(`INSERT with ${tokens.peek().key}`);
  const listed = tokens.sees("(") && !seesQuery(tokens, 1, true) ? tokens.nameList() : undefined;
  const columns = listed ?? (tokens.accept("BY", "NAME") ? "by name" : undefined);
  const body = readQuery(tokens);
  return { kind: "insert", name, overwrite, columns, query: tables.length > 0 ? { kind: "with", tables, body } : body };
}

function readCache(tokens: Tokens): Command {
  const lazy = tokens.accept("LAZY");
  tokens.expect("TABLE");
  const name = readQualifiedName(tokens);
  const options = readOptions(tokens);
  const hasQuery = tokens.accept("AS") || tokens.sees("(") || seesQuery(tokens);
  return { kind: "cache", name, lazy, options, query: hasQuery ? readQuery(tokens) : undefined };
}

function readOptions(tokens: Tokens): Options {
  if (!tokens.accept("OPTIONS")) return [];
  const readOption = (): [string, string] => {
    // The key and the value may be two strings side by side.
    const key = tokens.peek().kind === "string" ? tokens.next().value : tokens.dottedName().join(".");
    tokens.accept("=");
    const isBare = tokens.peek().kind === "number" || tokens.sees("TRUE") || tokens.sees("FALSE");
    return [key, isBare ? tokens.next().value.toLowerCase() : readText(tokens)];
  };
  return tokens.parenthesised(() => tokens.list(readOption));
}

function readDescribe(tokens: Tokens): Command {
  tokens.accept("TABLE");
  if (tokens.accept("QUERY") || tokens.sees("(") || seesQuery(tokens)) {
    return { kind: "describe", query: readQuery(tokens) };
  }
  const first = tokens.peek();
  if (tokens.seesName(1)) {
    const isKeyword = /^(EXTENDED|FORMATTED|FUNCTION|DATABASE|SCHEMA|NAMESPACE)$/.test(first.key);
    throw tokens.refusal(isKeyword ? `DESCRIBE ${first.key}` : "DESCRIBE of one column or partition");
  }
  return { kind: "describe", query: { kind: "table", name: readQualifiedName(tokens), at: tokens.placeFrom(first) } };
}

function readExplain(tokens: Tokens): Command {
  const mode = (tokens.acceptAny("EXTENDED", "FORMATTED", "COST", "CODEGEN") ?? "simple").toLowerCase() as ExplainMode;
  if (!tokens.sees("(") && !seesQuery(tokens)) throw tokens.refusal("EXPLAIN of anything but a query");
  return { kind: "explain", mode, query: readQuery(tokens) };
}

function readSet(tokens: Tokens): Command {
  if (tokens.accept("TIME", "ZONE")) {
    if (tokens.seesName()) throw tokens.refusal(`SET TIME ZONE ${tokens.peek().key}`, "Name the zone in quotes.");
    return { kind: "set", key: "spark.sql.session.timeZone", value: readText(tokens) };
  }
  if (["VAR", "VARIABLE", "CATALOG", "-"].includes(tokens.peek().key)) {
    throw tokens.refusal(`SET ${tokens.sees("-") ? "-v" : tokens.peek().key}`);
  }
  // The rest is not SQL: Spark takes it as it stands.
  const { start } = tokens.peek();
  let end = start;
  while (tokens.peek().kind !== "end" && !tokens.sees(";")) end = tokens.next().end;
  if (end === start) return { kind: "set" };
  const [key, ...value] = tokens.text.slice(start, end).split("=");
  const unquote = (text: string): string => text.trim().replace(/^`(.*)`$/s, "$1");
  return { kind: "set", key: unquote(key), value: value.length === 0 ? undefined : unquote(value.join("=")) };
}

// `spark.sql`: a query becomes a frame, and a command is carried out.

import { inspect } from "node:util";
import {
  atPlace,
  type Command,
  type Expression,
  type Parameters,
  parseStatement,
  type Query,
} from "../../../sql/index.js";
import { AnalysisException, parseSchema, typeName, unsupported } from "../../../sql/types/index.js";
import { operandOf } from "../column.js";
import { explainPlan } from "../explain.js";
import { Frame } from "../frame.js";
import { formatNamed, readFiles } from "../io/reader.js";
import { localSource } from "../rdds/from-records.js";
import type { SessionState } from "../session-state.js";
import type { SqlParameters } from "../types.js";
import { cacheTable, clearCache, dropView, levelIn, refreshTable, uncache, uncacheTable } from "./caching.js";
import { Catalog } from "./catalog.js";
import { insertRows, saveTable } from "./tables.js";
import { findTable, tableNotFound, type Views } from "./views.js";

const LONGEST_DETAIL = 60;

/** What a command answers with. */
interface Answer {
  readonly schema: string;
  readonly rows: readonly unknown[];
}

export function runSql(
  session: SessionState,
  text: string,
  given?: SqlParameters,
  views: Views = session.views,
): Frame {
  if (typeof text !== "string")
    throw new TypeError(`spark.sql needs the text of a query, not ${inspect(text, { depth: 0 })}`);
  const statement = parseStatement(text, session.conf, given && parametersOf(session, given));
  const detail = text.trim().replace(/\s+/g, " ").slice(0, LONGEST_DETAIL);
  const frameOf = (query: Query): Frame => new Frame(session, { operator: "sql", detail, views }, () => query);
  if (statement.kind === "query") return frameOf(statement.query);

  const answer = atPlace(statement.at, () => runCommand(session, statement, views, frameOf));
  const source = localSource(session, answer?.rows ?? [], answer ? parseSchema(answer.schema) : []);
  return Frame.of(session, "sql", source, detail);
}

function parametersOf(session: SessionState, given: SqlParameters): Parameters {
  const expressionOf = (value: unknown): Expression => operandOf(value).build(session.conf);
  if (Array.isArray(given)) return given.map(expressionOf);
  return Object.fromEntries(Object.entries(given).map(([name, value]) => [name, expressionOf(value)]));
}

function runCommand(
  session: SessionState,
  command: Command,
  views: Views,
  frameOf: (query: Query) => Frame,
): Answer | undefined {
  switch (command.kind) {
    case "createView": {
      const view = frameOf(command.query);
      session.views = session.views.with(command.name, view, command.replace);
      session.driver.post({ type: "rddNamed", rdd: view.lineage.id, name: command.name[0] });
      return undefined;
    }
    case "createViewUsing": {
      const options = new Map(command.options.map(([key, value]) => [key.toLowerCase(), value]));
      const path = options.get("path");
      if (path === undefined) throw new AnalysisException("UNABLE_TO_INFER_SCHEMA", "OPTIONS needs a path.");
      options.delete("path");
      const frame = readFiles(session, formatNamed(command.format), path, options, command.fields);
      session.views = session.views.with(command.name, frame, command.replace);
      return undefined;
    }
    case "createTable": {
      const { name, format = "parquet", query, fields = [], ifExists, partitionBy } = command;
      if (format.toLowerCase() !== "parquet")
        throw unsupported(`A table in the format ${format}`, "Tables are Parquet.");
      const rows = frameOf(query ?? { kind: "relation", relation: localSource(session, [], fields) });
      const mode = ifExists === "replace" ? "overwrite" : ifExists;
      saveTable(rows, name, { action: "CREATE TABLE", mode, partitionBy });
      return undefined;
    }
    case "insert": {
      const { name, overwrite, columns } = command;
      const rows = frameOf(command.query);
      const names = columns === "by name" ? rows.plan.output.map((column) => column.name) : columns;
      insertRows(rows, name, "INSERT", overwrite, names);
      return undefined;
    }
    case "drop":
      drop(session, command);
      return undefined;
    case "refresh":
      refreshTable(session, views, command.name);
      return undefined;
    case "show": {
      const tables = new Catalog(session).listTables(command.pattern);
      const listed = tables.filter(({ isTemporary }) => isTemporary || command.what === "tables");
      return {
        schema: `namespace string, ${command.what === "tables" ? "tableName" : "viewName"} string, isTemporary boolean`,
        rows: listed.map(({ database, name, isTemporary }) => [database ?? "", name, isTemporary]),
      };
    }
    case "describe": {
      const rows = frameOf(command.query).plan.output.map(({ name, type }) => [name, typeName(type), null]);
      return { schema: "col_name string, data_type string, comment string", rows };
    }
    case "explain":
      return { schema: "plan string", rows: [explainPlan(frameOf(command.query).plan, session.queries.cached)] };
    case "set": {
      const { key, value } = command;
      if (key !== undefined && value !== undefined) session.conf.set(key, value);
      const rows = key === undefined ? [...session.conf.getAll()] : [[key, session.conf.get(key, "<undefined>")]];
      return { schema: "key string, value string", rows };
    }
    case "cache": {
      const { name, query, options, lazy } = command;
      const level = levelIn(options);
      if (query) session.views = session.views.with(name, frameOf(query), false);
      const table = cacheTable(session, query ? session.views : views, name, level);
      if (!lazy) session.command(table.lineage, "CACHE TABLE", (call) => session.queries.fill(table.lineage, call));
      return undefined;
    }
    case "uncache":
      if (!command.ifExists || findTable(session, views, command.name)) uncacheTable(session, views, command.name);
      return undefined;
    case "clearCache":
      clearCache(session);
      return undefined;
  }
}

function drop(session: SessionState, { what, name, ifExists }: Extract<Command, { kind: "drop" }>): void {
  if (session.views.get(name)) {
    dropView(session, name);
    return;
  }
  const table = session.warehouse.find(name);
  if (table && what === "view") {
    throw new AnalysisException("WRONG_COMMAND_FOR_OBJECT_TYPE", `\`${name.join(".")}\` is a table. Use DROP TABLE.`);
  }
  if (!table && !ifExists) throw tableNotFound(name);
  if (!table) return;
  session.warehouse.drop(table);
  uncache(table.frame);
}

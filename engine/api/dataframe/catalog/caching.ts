// Caching tables and views by name, for SQL's commands and for `spark.catalog`.

import { StorageLevel } from "../../../plan/storage-level.js";
import type { Options } from "../../../sql/index.js";
import { AnalysisException } from "../../../sql/types/index.js";
import type { Frame } from "../frame.js";
import type { SessionState } from "../session-state.js";
import { findTable, tableNotFound, type Views } from "./views.js";

type Name = readonly string[];

function tableNamed(session: SessionState, views: Views, name: Name): Frame {
  const table = findTable(session, views, name);
  if (!table) throw tableNotFound(name);
  return table;
}

/** The level that the OPTIONS of CACHE TABLE ask for. Spark only warns of another option, and that hides a typo. */
export function levelIn(options: Options): StorageLevel {
  const other = options.find(([key]) => key.toLowerCase() !== "storagelevel");
  if (other) {
    throw new AnalysisException("INVALID_OPTIONS", `The only option of CACHE TABLE is storageLevel, not ${other[0]}.`);
  }
  return StorageLevel.fromString(options.at(-1)?.[1].toUpperCase() ?? "MEMORY_AND_DISK");
}

/** The table's own frame is persisted, so that the cache lasts for as long as the name leads to that. */
export function cacheTable(session: SessionState, views: Views, name: Name, level: StorageLevel): Frame {
  const table = tableNamed(session, views, name);
  session.driver.post({ type: "rddNamed", rdd: table.lineage.id, name: name[name.length - 1] });
  session.queries.cached.persist(table, level, {}, table.lineage);
  return table;
}

export function uncacheTable(session: SessionState, views: Views, name: Name): void {
  uncache(tableNamed(session, views, name));
}

export function uncache(table: Frame): void {
  const freed = table.session.queries.cached.unpersist(table);
  table.session.commands.add(() => freed);
}

export function clearCache(session: SessionState): void {
  const freed = session.queries.cached.unpersistAll();
  session.commands.add(() => freed);
}

export function refreshTable(session: SessionState, views: Views, name: Name): void {
  session.queries.cached.refresh(tableNamed(session, views, name).lineage);
}

export function dropView(session: SessionState, name: Name): void {
  const view = tableNamed(session, session.views, name);
  session.views = session.views.without(name[0]);
  // A view of a whole table has that table's plan, and not its cache.
  if (session.queries.cached.get(view.lineage)) uncache(view);
}

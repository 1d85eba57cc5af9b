import { callSite } from "../../closure/call-site.js";
import type { Driver } from "../../driver/driver.js";
import { Commands } from "../../driver/sql/commands.js";
import { Queries } from "../../driver/sql/queries.js";
import type { ActionCall } from "../../lineage/context.js";
import type { Lineage } from "../../lineage/lineage.js";
import type { Catalog, Udf } from "../../sql/index.js";
import type { SparkContext } from "../context.js";
import { findTable, Views } from "./catalog/views.js";
import { Warehouse } from "./catalog/warehouse.js";
import type { Frame } from "./frame.js";
import { FunctionCalls } from "./rdds/udf.js";
import { RuntimeConfig } from "./runtime-config.js";

const states = new WeakMap<SparkContext, SessionState>();

/** What the SparkSessions of one SparkContext share: settings, views, tables, functions and the engine. */
export class SessionState {
  readonly driver: Driver;
  readonly conf: RuntimeConfig;
  readonly commands: Commands;
  readonly queries: Queries;
  readonly warehouse: Warehouse = new Warehouse(this);
  /** By their names in lower case. */
  readonly udfs = new Map<string, Udf>();
  views = new Views();

  private constructor(readonly context: SparkContext) {
    this.driver = context.driver;
    this.conf = new RuntimeConfig(this.driver);
    this.commands = new Commands(this.driver);
    this.driver.tables = () => [...this.views.all(), ...this.warehouse.opened()].map(({ lineage }) => lineage);
    this.driver.views = () => this.views.names().map((name) => [name, (this.views.get([name]) as Frame).lineage]);
    const calls = new FunctionCalls(this);
    this.queries = new Queries(this.driver, {
      settings: () => this.conf.sqlSettings(),
      callFunctions: (plan, call, limit) => calls.scan(plan, call, limit),
    });
  }

  static of(context: SparkContext): SessionState {
    const state = states.get(context) ?? new SessionState(context);
    states.set(context, state);
    return state;
  }

  /** What names mean to one query. `onTable` hears of each table that the query reads. */
  catalogFor(onTable: (table: Frame) => void, views: Views = this.views): Catalog {
    return {
      timeZone: this.conf.timeZone,
      table: (name) => {
        const table = findTable(this, views, name);
        if (table) onTable(table);
        return table?.plan;
      },
      tableNames: () => [...views.names(), ...this.warehouse.names()],
      udf: (name) => this.udfs.get(name.toLowerCase()),
    };
  }

  /** Runs `body` after the earlier commands and before any later action. A dry run stops here. */
  command(on: Lineage, action: string, body: (call: ActionCall) => Promise<void>): Promise<void> {
    const call = { action, site: callSite() };
    this.driver.jobs.stopIfDryRun(on, call);
    return this.commands.add(() => body(call));
  }
}

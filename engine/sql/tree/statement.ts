/** What a text given to `spark.sql` can be. Commands are only data here: the session runs them. */
import type { StructField } from "../types/index.js";
import type { Placed } from "./place.js";
import type { Query } from "./query.js";

export type Statement = { readonly kind: "query"; readonly query: Query } | Command;

export type TableName = readonly string[];
export type Options = readonly (readonly [key: string, value: string])[];

export type Command = Placed &
  (
    | {
        readonly kind: "createView";
        readonly name: TableName;
        readonly replace: boolean;
        readonly query: Query;
      }
    /** `CREATE TEMP VIEW name USING format OPTIONS (...)`. */
    | {
        readonly kind: "createViewUsing";
        readonly name: TableName;
        readonly replace: boolean;
        readonly fields?: readonly StructField[];
        readonly format: string;
        readonly options: Options;
      }
    /** It has either `fields` or `query`. */
    | {
        readonly kind: "createTable";
        readonly name: TableName;
        readonly ifExists: "error" | "ignore" | "replace";
        readonly fields?: readonly StructField[];
        readonly format?: string;
        readonly partitionBy: readonly string[];
        readonly query?: Query;
      }
    | {
        readonly kind: "insert";
        readonly name: TableName;
        readonly overwrite: boolean;
        readonly columns?: readonly string[] | "by name";
        readonly query: Query;
      }
    | { readonly kind: "drop"; readonly what: "table" | "view"; readonly name: TableName; readonly ifExists: boolean }
    | {
        readonly kind: "cache";
        readonly name: TableName;
        readonly lazy: boolean;
        readonly options: Options;
        readonly query?: Query;
      }
    | { readonly kind: "uncache"; readonly name: TableName; readonly ifExists: boolean }
    | { readonly kind: "clearCache" }
    | { readonly kind: "refresh"; readonly name: TableName }
    | { readonly kind: "show"; readonly what: "tables" | "views"; readonly pattern?: string }
    /** `DESCRIBE name` has a query of the kind "table". */
    | { readonly kind: "describe"; readonly query: Query }
    | { readonly kind: "explain"; readonly mode: ExplainMode; readonly query: Query }
    /** `SET TIME ZONE` arrives with the key `spark.sql.session.timeZone`. */
    | { readonly kind: "set"; readonly key?: string; readonly value?: string }
  );

export type ExplainMode = "simple" | "extended" | "formatted" | "cost" | "codegen";

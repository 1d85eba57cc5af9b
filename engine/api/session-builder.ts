import type { Settings } from "../conf/conf.js";
import { SparkContext } from "./context.js";
import type { SparkSession } from "./dataframe/session.js";
import { SparkConf, settingsOf } from "./spark-conf.js";

/** What `SparkSession.builder` gives. */
export interface SessionBuilder {
  /** Sets `spark.app.name`. */
  appName(name: string): SessionBuilder;
  /** Sets `spark.master`. */
  master(master: string): SessionBuilder;
  /** Sets one setting. */
  config(key: string, value: Settings[string]): SessionBuilder;
  /** Sets several. */
  config(settings: Settings | SparkConf): SessionBuilder;
  /** A session of `SparkContext.getOrCreate`, which in a cell is the notebook's context. */
  getOrCreate(): SparkSession;
}

/** @internal */
export function sessionBuilder(sessionOf: (context: SparkContext) => SparkSession): SessionBuilder {
  const conf = new SparkConf();
  const builder: SessionBuilder = {
    appName: (name) => builder.config("spark.app.name", name),
    master: (master) => builder.config("spark.master", master),
    config(first: string | Settings | SparkConf, value?: Settings[string]): SessionBuilder {
      if (typeof first !== "string") conf.setAll(settingsOf(first));
      else if (value === undefined) throw new TypeError(`config needs a value for ${first}`);
      else conf.set(first, value);
      return builder;
    },
    getOrCreate(): SparkSession {
      // A session takes the settings of SQL at any time, even on a cluster.
      const isOfSql = ([key]: [string, string]): boolean => key.startsWith("spark.sql.");
      const settings = conf.getAll();
      const session = sessionOf(
        SparkContext.getOrCreate(Object.fromEntries(settings.filter((pair) => !isOfSql(pair)))),
      );
      for (const [key, value] of settings.filter(isOfSql)) session.conf.set(key, value);
      return session;
    },
  };
  return builder;
}

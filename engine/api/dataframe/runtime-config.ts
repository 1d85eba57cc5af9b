import { type Conf, redact } from "../../conf/conf.js";
import { SETTINGS } from "../../conf/settings.js";
import type { Driver } from "../../driver/driver.js";
import { unsupported } from "../../sql/types/index.js";

const TIME_ZONE = "spark.sql.session.timeZone";

/** The settings of Spark SQL that change answers, with the only value that Kindling follows. */
const FIXED: Readonly<Record<string, string>> = {
  "spark.sql.ansi.enabled": "true",
  "spark.sql.caseSensitive": "false",
};

/** These change how fast a cluster runs a query, and never its answer. */
const TUNING =
  /^spark\.sql\.(shuffle\.|adaptive\.|autoBroadcastJoinThreshold|broadcastTimeout|files\.(max|min|open)|cbo\.|codegen\.|inMemoryColumnarStorage\.|execution\.|join\.|ui\.|repl\.|debug\.)/;

function checkSqlSetting(key: string, value: string): void {
  if (!key.startsWith("spark.sql.") || key in SETTINGS || TUNING.test(key) || FIXED[key] === value.toLowerCase())
    return;
  const remedy = "Kindling gives the answers of Spark's defaults, with ANSI mode on; try_cast and the like give NULL.";
  throw unsupported(`The setting ${key}=${redact(key, value)}`, remedy);
}

/** `spark.conf`: the settings, of which those for SQL can change at any time. */
export class RuntimeConfig {
  readonly #driver: Driver;
  readonly #tuning = new Map<string, string>();
  #checked: Conf | undefined;

  /** @internal */
  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** A setting's value, with a secret hidden. Without `fallback`, one that is not set is an error. */
  get(key: string, fallback?: string): string {
    const value = this.#tuning.get(key) ?? this.#driver.conf.get(key) ?? FIXED[key];
    if (value !== undefined) return redact(key, value);
    if (fallback !== undefined) return fallback;
    throw new RangeError(`The setting ${key} is not set`);
  }

  /** The settings in force, with secrets hidden. */
  getAll(): Map<string, string> {
    const keys = this.#driver.conf.list().flatMap(({ key, value }) => (value === null ? [] : [key]));
    return new Map([...keys, ...this.#tuning.keys()].map((key) => [key, this.get(key)]));
  }

  /** Changes a setting for the DataFrames that are made from now on. One that needs new executors is refused. */
  set(key: string, value: string | number | boolean): void {
    const text = String(value);
    checkSqlSetting(key, text);
    if (key.startsWith("spark.sql.") && !(key in SETTINGS)) {
      this.#tuning.set(key, text);
      return;
    }
    const { conf } = this.#driver;
    const next = conf.with({ [key]: text });
    if (conf.needsRestartFor(next)) {
      throw new Error(`${key} needs new executors. Set it with %config, or where the SparkContext is made.`);
    }
    this.#driver.conf = next;
  }

  /** Gives a setting of SQL its default again. */
  unset(key: string): void {
    if (key === TIME_ZONE) this.set(key, SETTINGS[key].fallback());
    else if (key === "spark.sql.warehouse.dir") this.set(key, SETTINGS[key].fallback());
    else this.#tuning.delete(key);
  }

  /**
   * Every analysis asks for it, so this is also where a setting that would change answers is refused.
   * @internal
   */
  get timeZone(): string {
    const { conf } = this.#driver;
    if (conf !== this.#checked) for (const [key, value] of Object.entries(conf.explicit())) checkSqlSetting(key, value);
    this.#checked = conf;
    return conf.timeZone;
  }

  /** @internal */
  sqlSettings(): Record<string, string> {
    return { ...Object.fromEntries(this.#tuning), [TIME_ZONE]: this.timeZone };
  }
}

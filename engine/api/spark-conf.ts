import { inspect } from "node:util";
import { Conf, redact, type Settings } from "../conf/conf.js";

type SettingValue = Settings[string];

/**
 * Settings for a SparkContext, gathered as Spark programs do. The context takes a copy when it is made.
 * @example new SparkContext(new SparkConf().setMaster("local[2]").setAppName("trips"))
 */
export class SparkConf {
  readonly #settings = new Map<string, string>();

  /** A key that is no setting, or a value that it cannot take, is refused here. */
  set(key: string, value: SettingValue): this {
    new Conf({ [key]: value });
    this.#settings.set(key, String(value));
    return this;
  }

  /** Sets each of an object's properties, or of a list of pairs. */
  setAll(settings: Settings | Iterable<readonly [key: string, value: SettingValue]>): this {
    for (const [key, value] of Symbol.iterator in settings ? settings : Object.entries(settings)) this.set(key, value);
    return this;
  }

  /** Sets it unless it has been set. */
  setIfMissing(key: string, value: SettingValue): this {
    return this.contains(key) ? this : this.set(key, value);
  }

  /** Sets `spark.master`. */
  setMaster(master: string): this {
    return this.set("spark.master", master);
  }

  /** Sets `spark.app.name`. */
  setAppName(name: string): this {
    return this.set("spark.app.name", name);
  }

  /** Forgets a setting. */
  remove(key: string): this {
    this.#settings.delete(key);
    return this;
  }

  /** Whether it has been set here. */
  contains(key: string): boolean {
    return this.#settings.has(key);
  }

  /** The value that was set here. Without `fallback`, a key that was not is an error. */
  get(key: string, fallback?: string): string {
    const value = this.#settings.get(key) ?? fallback;
    if (value === undefined) throw new RangeError(`The setting ${key} is not set`);
    return value;
  }

  /** All that was set here, as pairs. */
  getAll(): [key: string, value: string][] {
    return [...this.#settings];
  }

  /** A line for each setting, with secrets hidden. */
  toDebugString(): string {
    return this.getAll()
      .map(([key, value]) => `${key}=${redact(key, value)}`)
      .sort()
      .join("\n");
  }

  /** @internal */
  [inspect.custom](): string {
    return `SparkConf(${this.toDebugString().replaceAll("\n", ", ")})`;
  }
}

/** @internal */
export function settingsOf(given: Settings | SparkConf): Settings {
  return given instanceof SparkConf ? Object.fromEntries(given.getAll()) : given;
}

import { CLUSTER_DEFAULTS, FIXED_SETTINGS, FIXED_SQL_SETTINGS } from "./cluster-settings.js";
import { SETTINGS, type Setting, type SettingKey } from "./settings.js";
import { readSiteDefaults } from "./site-defaults.js";
import { RESERVED_BYTES } from "./sizing.js";

export type Settings = Readonly<Record<string, string | number | boolean>>;

/** Who chose a value: the user, the Spark installation, or Kindling, either as a default or for good. */
export type Origin = "given" | "site" | "default" | "fixed";

export interface SettingRow {
  readonly key: string;
  /** Null when unset. Secrets are redacted. */
  readonly value: string | null;
  readonly origin: Origin;
  readonly help: string;
}

const REDACTED = "*********(redacted)";
const SECRET = /secret|passw|token|credential|access[._-]?key|account[._-]?key|api[._-]?key|private[._-]?key|\.sas\b/i;
const URL_PASSWORD = /:\/\/[^/\s:]*:[^/\s]*@/;

/** Hides a value if it or its key looks secret. Values count because options such as `-Dpassword=` nest settings. */
export function redact(key: string, value: string): string {
  return SECRET.test(key) || SECRET.test(value) || URL_PASSWORD.test(value) ? REDACTED : value;
}

const known = (key: string): Setting<unknown> | undefined =>
  Object.hasOwn(SETTINGS, key) ? SETTINGS[key as SettingKey] : undefined;

function checkKey(key: string): void {
  if (known(key) || key.startsWith("spark.")) return;
  const ours = Object.keys(SETTINGS).filter((name) => name.startsWith("kindling."));
  throw new RangeError(`There is no setting ${key}. Settings start with "spark.", or are ${ours.join(", ")}.`);
}

/** A checked set of settings. It never changes: `with` makes another. */
export class Conf {
  readonly #given = new Map<string, string>();
  readonly #parsed = new Map<SettingKey, unknown>();
  #site: ReadonlyMap<string, string> | undefined;

  constructor(settings: Settings = {}) {
    for (const [key, value] of Object.entries(settings)) {
      checkKey(key);
      this.#given.set(key, String(value));
    }
    for (const key of this.#given.keys()) if (known(key)) this.#value(key as SettingKey);
  }

  with(settings: Settings): Conf {
    const next = new Conf({ ...this.explicit(), ...settings });
    // A Spark that goes on running keeps the defaults that it read.
    if (!this.needsRestartFor(next)) next.#site = this.#site;
    return next;
  }

  /** The settings that the user gave, secrets included. */
  explicit(): Record<string, string> {
    return Object.fromEntries(this.#given);
  }

  /** The text of the value that is in force. */
  get(key: string): string | undefined {
    return this.#lookUp(key).text;
  }

  originOf(key: string): Origin {
    return this.#lookUp(key).origin;
  }

  /** Every setting that Kindling knows, or that has a value, fit to show. */
  list(): SettingRow[] {
    const passed = this.isEmbedded
      ? "Passed to Apache Spark; it has no effect on this machine"
      : "Passed to Apache Spark";
    const clusterKeys = this.isEmbedded ? [] : [...Object.keys(CLUSTER_DEFAULTS), ...this.#siteDefaults.keys()];
    return [...new Set([...Object.keys(SETTINGS), ...clusterKeys, ...this.#given.keys()])].map((key) => {
      const { text, origin } = this.#lookUp(key);
      return { key, value: text === undefined ? null : redact(key, text), origin, help: known(key)?.help ?? passed };
    });
  }

  /** Whether running executors would have to be replaced to follow `next`. */
  needsRestartFor(next: Conf): boolean {
    return [...next.#given.keys()].some((key) => {
      const setting = known(key);
      return next.get(key) !== this.get(key) && (setting ? !setting.live : !next.isEmbedded);
    });
  }

  get master(): string {
    return this.get("spark.master") as string;
  }

  get isEmbedded(): boolean {
    return this.#value("spark.master").embedded;
  }

  /** On the embedded backend, the number of executors. */
  get executors(): number {
    return this.#value("spark.executor.instances");
  }

  get executorMemory(): number {
    return this.#value("spark.executor.memory");
  }

  /** What execution and storage share on one executor. */
  get poolBytes(): number {
    return Math.floor((this.executorMemory - RESERVED_BYTES) * this.#value("spark.memory.fraction"));
  }

  get storageFraction(): number {
    return this.#value("spark.memory.storageFraction");
  }

  get offHeapBytes(): number {
    return this.#value("spark.memory.offHeap.size");
  }

  get defaultParallelism(): number | undefined {
    return this.#value("spark.default.parallelism");
  }

  get maxFailures(): number {
    return this.#value("spark.task.maxFailures");
  }

  /** Infinite when there is no limit. */
  get maxResultSize(): number {
    return this.#value("spark.driver.maxResultSize");
  }

  get localDirectory(): string {
    return this.#value("spark.local.dir");
  }

  get workerMemory(): number {
    return this.#value("kindling.worker.memory");
  }

  get executorTimeoutMs(): number {
    return this.#value("kindling.cluster.executorTimeout") * 1000;
  }

  get clusterTimeoutMs(): number {
    return this.#value("kindling.cluster.timeout") * 1000;
  }

  /** Whether Kindling caches and reuses work that it was not asked to. */
  get reusesWork(): boolean {
    return this.#value("kindling.cache") === "auto";
  }

  get durableDirectory(): string {
    return this.#value("kindling.cache.dir");
  }

  get durableBytes(): number {
    return this.#value("kindling.cache.size");
  }

  get timeZone(): string {
    return this.#value("spark.sql.session.timeZone");
  }

  get typecheck(): "error" | "warn" | "off" {
    return this.#value("kindling.typecheck");
  }

  get #siteDefaults(): ReadonlyMap<string, string> {
    this.#site ??= readSiteDefaults();
    return this.#site;
  }

  #lookUp(key: string): { text: string | undefined; origin: Origin } {
    // The master is never the site's, since it decides whether there is a site.
    const isSparks = key.startsWith("spark.") && key !== "spark.master" && !this.isEmbedded;
    if (isSparks && key in FIXED_SETTINGS) return { text: FIXED_SETTINGS[key], origin: "fixed" };
    if (this.#given.has(key)) return { text: this.#given.get(key), origin: "given" };
    if (isSparks && key in FIXED_SQL_SETTINGS) return { text: FIXED_SQL_SETTINGS[key], origin: "fixed" };
    if (isSparks && this.#siteDefaults.has(key)) return { text: this.#siteDefaults.get(key), origin: "site" };
    const text = known(key)?.fallback(this) ?? (isSparks ? CLUSTER_DEFAULTS[key]?.(this) : undefined);
    return { text, origin: "default" };
  }

  #value<K extends SettingKey>(key: K): ReturnType<(typeof SETTINGS)[K]["parse"]> {
    if (!this.#parsed.has(key)) this.#parsed.set(key, this.#parse(key));
    return this.#parsed.get(key) as ReturnType<(typeof SETTINGS)[K]["parse"]>;
  }

  #parse(key: SettingKey): unknown {
    const { text, origin } = this.#lookUp(key);
    if (text === undefined) return undefined;
    const { parse, parseOnCluster }: Setting<unknown> = SETTINGS[key];
    const parser = parseOnCluster && !this.isEmbedded ? parseOnCluster : parse;
    try {
      return parser(text);
    } catch (error) {
      const source = origin === "site" ? ", which spark-defaults.conf gives. Set another value to override it" : "";
      throw new RangeError(`${key} must be ${(error as Error).message}, not "${redact(key, text)}"${source}`);
    }
  }
}

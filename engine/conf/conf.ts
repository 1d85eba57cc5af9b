import { RESERVED_BYTES, SETTINGS, type Setting, type SettingKey } from "./settings.js";

export type Settings = Readonly<Record<string, string | number | boolean>>;

export interface SettingRow {
  readonly key: string;
  /** Null when unset. Secrets are redacted. */
  readonly value: string | null;
  readonly isDefault: boolean;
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

function check(key: string, value: string): void {
  const setting = known(key);
  if (!setting && !key.startsWith("spark.")) {
    const ours = Object.keys(SETTINGS).filter((name) => name.startsWith("kindling."));
    throw new RangeError(`There is no setting ${key}. Settings start with "spark.", or are ${ours.join(", ")}.`);
  }
  try {
    setting?.parse(value);
  } catch (error) {
    throw new RangeError(`${key} must be ${(error as Error).message}, not "${redact(key, value)}"`);
  }
}

/** A checked set of settings. It never changes: `with` makes another. */
export class Conf {
  readonly #given = new Map<string, string>();
  readonly #parsed = new Map<SettingKey, unknown>();

  constructor(settings: Settings = {}) {
    for (const [key, value] of Object.entries(settings)) {
      check(key, String(value));
      this.#given.set(key, String(value));
    }
  }

  with(settings: Settings): Conf {
    return new Conf({ ...this.explicit(), ...settings });
  }

  /** The settings that the user gave, secrets included. */
  explicit(): Record<string, string> {
    return Object.fromEntries(this.#given);
  }

  /** A setting's text, given or default. */
  get(key: string): string | undefined {
    return this.#given.get(key) ?? known(key)?.fallback(this) ?? undefined;
  }

  /** Every setting that Kindling knows or the user gave, fit to show. */
  list(): SettingRow[] {
    const passed = this.isEmbedded
      ? "Passed to Apache Spark; it has no effect on this machine"
      : "Passed to Apache Spark";
    return [...new Set([...Object.keys(SETTINGS), ...this.#given.keys()])].map((key) => {
      const value = this.get(key);
      return {
        key,
        value: value === undefined ? null : redact(key, value),
        isDefault: !this.#given.has(key),
        help: known(key)?.help ?? passed,
      };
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

  get typecheck(): "error" | "warn" | "off" {
    return this.#value("kindling.typecheck");
  }

  #value<K extends SettingKey>(key: K): ReturnType<(typeof SETTINGS)[K]["parse"]> {
    if (!this.#parsed.has(key)) {
      const text = this.get(key);
      this.#parsed.set(key, text === undefined ? undefined : SETTINGS[key].parse(text));
    }
    return this.#parsed.get(key) as ReturnType<(typeof SETTINGS)[K]["parse"]>;
  }
}

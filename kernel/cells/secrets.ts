import type { Driver } from "../../engine/host.js";
import type { CellOutput } from "../protocol/language.js";

/** A shorter value, such as `true` or `60s`, would be found in text that has nothing to do with it. */
const SHORTEST = 6;
const MASK = "*********(redacted)";

/** Masks the values of secret settings in all that the kernel shows, since notebooks are saved and shared. */
export class Secrets {
  readonly #values = new Set<string>();
  #seen: Driver["conf"] | undefined;

  constructor(private readonly driver: Pick<Driver, "conf">) {}

  /** Masks the strings in JSON-like data. */
  mask<T>(data: T): T {
    this.#learn();
    if (this.#values.size === 0) return data;
    const secrets = [...this.#values].sort((a, b) => b.length - a.length);
    const json = JSON.stringify(data, (_key, value) => {
      if (typeof value === "bigint") return Number(value);
      return typeof value === "string" ? secrets.reduce((text, secret) => text.replaceAll(secret, MASK), value) : value;
    });
    return JSON.parse(json);
  }

  masking(output: CellOutput): CellOutput {
    return {
      stream: (name, text) => output.stream(name, this.mask(text)),
      display: (data, options) => output.display(this.mask(data), options),
      update: (displayId, data, metadata) => output.update(displayId, this.mask(data), metadata),
      clear: (wait) => output.clear(wait),
      prompt: (text, password) => output.prompt(this.mask(text), password),
    };
  }

  /** A secret is whatever the settings refuse to list. It stays one after it has been replaced. */
  #learn(): void {
    const { conf } = this.driver;
    if (conf === this.#seen) return;
    this.#seen = conf;
    for (const { key, value: listed } of conf.list()) {
      const value = conf.get(key);
      if (value && value !== listed && value.length >= SHORTEST) this.#values.add(value);
    }
  }
}

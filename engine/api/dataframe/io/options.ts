import { closest } from "fastest-levenshtein";
import { unsupported } from "../../../sql/types/index.js";

export type OptionValue = string | number | boolean | readonly string[];

/** Stands between the values of an option that was given as an array. */
const LIST_SEPARATOR = "\0";

/** By their names in lower case. */
export type GivenOptions = ReadonlyMap<string, string>;

/** Reads the options of a reader or a writer, and refuses those that nothing asked for. */
export class Options {
  readonly #asked = new Set<string>();

  constructor(
    private readonly given: GivenOptions,
    private readonly subject: string,
  ) {}

  /** The value under the first of these names that was given. */
  text(...names: string[]): string | undefined {
    for (const name of names) this.#asked.add(name);
    return names.map((name) => this.given.get(name.toLowerCase())).find((value) => value !== undefined);
  }

  choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
    const value = this.text(name);
    const choice = choices.find((known) => known.toLowerCase() === value?.toLowerCase());
    if (value === undefined || choice !== undefined) return choice;
    throw unsupported(`The option ${name}=${value} of ${this.subject}`, `It can be ${choices.join(" or ")}.`);
  }

  flag(name: string): boolean | undefined {
    const value = this.choice(name, ["true", "false"]);
    return value === undefined ? undefined : value === "true";
  }

  list(...names: string[]): string[] | undefined {
    return this.text(...names)?.split(LIST_SEPARATOR);
  }

  number(name: string): number | undefined {
    const value = this.text(name);
    return value === undefined ? undefined : Number(value);
  }

  refuseOthers(): void {
    const asked = [...this.#asked];
    for (const name of this.given.keys()) {
      if (asked.some((known) => known.toLowerCase() === name)) continue;
      throw unsupported(
        `The option ${name} of ${this.subject}`,
        asked.length > 0 ? `Did you mean ${closest(name, asked)}?` : "",
      );
    }
  }
}

export function withoutUndefined<T extends object>(options: T): T {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as T;
}

export function addOptions(options: Map<string, string>, more: Readonly<Record<string, OptionValue>>): void {
  for (const [name, value] of Object.entries(more))
    if (value !== undefined) options.set(name.toLowerCase(), [value].flat().join(LIST_SEPARATOR));
}

import { inspect } from "node:util";

/** What an option may be: a test, and the same in words. */
export type Rule = readonly [accepts: (value: unknown) => boolean, expected: string];

export function oneOf(...values: readonly unknown[]): Rule {
  return [(value) => values.includes(value), `one of ${values.map((value) => JSON.stringify(value)).join(", ")}`];
}

export function objectOf([accepts, expected]: Rule): Rule {
  return [
    (value) =>
      typeof value === "object" && value !== null && !Array.isArray(value) && Object.values(value).every(accepts),
    `an object whose values are each ${expected}`,
  ];
}

export const FLAG = oneOf(true, false);

export const STRINGS: Rule = [
  (value) => Array.isArray(value) && value.every((item) => typeof item === "string"),
  "an array of strings",
];

export const NAMES: Rule = [
  (value) => STRINGS[0](value) && Array.isArray(value) && value.length > 0 && new Set(value).size === value.length,
  "an array of one or more different names",
];

export const SEPARATOR: Rule = [
  (value) => typeof value === "string" && /^[^"\\\r\n]$/.test(value),
  "one character other than a quote, a backslash or a line break",
];

export const ENCODING: Rule = [
  (value) => {
    try {
      return typeof value === "string" && Boolean(new TextDecoder(value));
    } catch {
      return false;
    }
  },
  'the name of an encoding, such as "windows-1252", "utf-16le" or "shift_jis"',
];

/** Refuses a wrong value, and a misspelt option, which would otherwise be ignored in silence. */
export function checkOptions<T extends object>(method: string, options: T, rules: Record<keyof T, Rule>): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`The options of ${method} must be an object, not ${inspect(options)}`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) {
      throw new TypeError(`${method} has no option "${name}". Its options are ${Object.keys(rules).join(", ")}.`);
    }
    const [accepts, expected] = rules[name as keyof T];
    if (value !== undefined && !accepts(value)) {
      throw new TypeError(`The ${name} option of ${method} must be ${expected}, not ${inspect(value)}`);
    }
  }
}

// What a closure's code reads from its process: variables, the time zone and the working folder. Like captured values,
// they are noted at the call. `task-process.ts` gives them to the task.

import { hash } from "node:crypto";
import type { Usage } from "../usage.js";

/** Plain data. */
export interface Environment {
  /** Null for one that is not set. The time zone is `TZ`. */
  readonly variables: Readonly<Record<string, string | null>>;
  readonly directory?: string;
  /** A digest of all variables, if the code does not name those that it reads. */
  readonly everything?: string;
}

/** Code that could give a date's local time, if only by turning the date into text. */
const LOCAL_TIME =
  /Date|Intl|[gs]et(FullYear|Month|Day|Hours|Minutes|Timezone)|toLocale|String|\.join\b|`|["']\s*\+|\+\s*["']/;
const WORKING_FOLDER = /\bcwd\b|node:(fs|path|child_process)|["'](fs|path|child_process)["'/]/;
const NAMED_VARIABLE = /\bprocess\.env(?:\??\.(\w+)|\[["'](\w+)["']\])/g;

export function digestOf(variables: object): string {
  return hash("sha1", JSON.stringify(Object.entries(variables).sort()), "base64url");
}

/** Gathers what the parts of one closure read. */
export class EnvironmentReads {
  readonly names = new Set<string>();
  readsAll = false;
  readsDirectory = false;

  /** Notes how code uses a variable, which matters if its value leads to `process.env`. */
  noteUsage(value: unknown, usage: Usage): void {
    if (value === process.env) {
      this.readsAll ||= usage.escapes;
      for (const [name, { called }] of usage.members) {
        if (called) this.readsAll = true;
        else this.names.add(name);
      }
      return;
    }
    const isProcess = value === process || (isNamespace(value) && value.default === process);
    if (!isProcess && value !== globalThis) return;
    for (const [key, member] of usage.members) {
      if (["process", "default", "env"].includes(key)) this.noteUsage(Reflect.get(value as object, key), member);
    }
  }

  /** Notes the text of a function, or the name of one of Node's modules. */
  noteCode(text: string): void {
    if (LOCAL_TIME.test(text)) this.names.add("TZ");
    this.readsDirectory ||= WORKING_FOLDER.test(text);
  }

  /** Notes the text of a module that executors import. */
  noteModule(text: string): void {
    this.noteCode(text);
    for (const [, dotted, quoted] of text.matchAll(NAMED_VARIABLE)) this.names.add(dotted ?? quoted);
  }

  /** What is read, as it is now. */
  environment(): Environment | undefined {
    if (this.names.size === 0 && !this.readsAll && !this.readsDirectory) return undefined;
    return {
      variables: Object.fromEntries([...this.names].map((name) => [name, process.env[name] ?? null])),
      directory: this.readsDirectory ? process.cwd() : undefined,
      everything: this.readsAll ? digestOf(process.env) : undefined,
    };
  }
}

function isNamespace(value: unknown): value is { default?: unknown } {
  return Object(value) === value && Object.getOwnPropertyDescriptor(value, Symbol.toStringTag)?.value === "Module";
}

/** The variables and the folder for a command that tasks run, as they are now. `extra` is the user's own. */
export function commandEnvironment(
  onThisMachine: boolean,
  extra: Readonly<Record<string, string>>,
): { env: Record<string, string>; directory?: string } {
  if (!onThisMachine) return { env: { TZ: process.env.TZ ?? systemTimeZone(), ...extra } };
  return { env: { ...(process.env as Record<string, string>), ...extra }, directory: process.cwd() };
}

let systemZone: string | undefined;

/** This machine's time zone, which holds where `TZ` is not set. */
export function systemTimeZone(): string {
  if (systemZone === undefined) {
    const { TZ } = process.env;
    delete process.env.TZ;
    systemZone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
    if (TZ !== undefined) process.env.TZ = TZ;
  }
  return systemZone;
}

// The fingerprint of what a task depends on besides its closures: the versions of Node and Kindling, the time zone,
// the locale, and the set-ups that have run everywhere.

import { randomUUID } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Closure } from "../closure.js";
import { splitClosure } from "../format.js";
import { versionOf } from "../imports.js";
import { readNow } from "../state/checks.js";
import { type Setup, setups } from "../world/declared.js";
import { systemTimeZone } from "../world/environment.js";
import { identifyClosure } from "./closures.js";
import { digestOf } from "./digest.js";

export interface WorldIdentity {
  /** For work that uses no module, which only a set-up that reaches the globals can affect. */
  readonly plain: string;
  readonly withModules: string;
}

const ENGINE_FOLDER = fileURLToPath(new URL("../../", import.meta.url));
/** Code that could change what all other code sees. */
const REACHES_GLOBALS =
  /\b(prototype|__proto__|getPrototypeOf|globalThis|global|process)\b|\b[A-Z]\w*(\.\w+|\[.*\])\s*=[^=]|[(=]\s*(Math|JSON|Intl|Date|Object|Array|Number|String)\s*[,;)]/;

let build: string | undefined;
let latest: { readonly outline: string; readonly identity: WorldIdentity } | undefined;

/** The sizes of the engine's files tell apart builds that have one version number. */
function buildDigest(): string {
  const files = readdirSync(ENGINE_FOLDER, { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".js"),
  );
  const sizes = files.sort().map((file) => statSync(join(ENGINE_FOLDER, file)).size);
  const { locale } = Intl.DateTimeFormat().resolvedOptions();
  return digestOf(versionOf(join(ENGINE_FOLDER, "../..")), sizes, process.versions, process.arch, locale);
}

/** The same object for as long as the world is the same. */
export function identifyWorld(): WorldIdentity {
  const { TZ, NODE_ENV } = process.env;
  const outline = `${TZ} ${NODE_ENV} ${setups.at(-1)?.module}`;
  if (latest?.outline === outline) return latest.identity;
  build ??= buildDigest();
  const base = [build, TZ ?? systemTimeZone(), NODE_ENV];
  const identity = {
    plain: digestOf(base, lastRuns(setups.filter(({ reachesGlobals }) => reachesGlobals))),
    withModules: digestOf(base, lastRuns(setups)),
  };
  latest = { outline, identity };
  return identity;
}

/** A set-up that is run again with the same outcome counts once, so that running a whole notebook again is free. */
function lastRuns(runs: readonly Setup[]): string[] {
  return [...new Set(runs.map(({ digest }) => digest).reverse())];
}

/** For a set-up that has just run on the driver, and declared `values`. */
export function identifySetup(
  closure: Closure,
  values: readonly unknown[],
  altersOthers: boolean,
): Pick<Setup, "digest" | "reachesGlobals"> {
  const { units, needs, modules } = splitClosure(closure.bytes).header;
  const reachesGlobals =
    units.some(({ expression }) => REACHES_GLOBALS.test(expression)) ||
    modules.some((module) => module.startsWith("file:"));
  const settings = needs.checks.map((check) => readNow(check).state.digest);
  // Running such code twice may differ from running it once, and it may have read files into what others declared.
  const accumulates = altersOthers || units.some(({ expression }) => /\bglobal(This)?\b/.test(expression));
  // Records name a declared class by the number of its set-up, which no other run shares.
  const run = accumulates || values.some(isConstructor) ? randomUUID() : null;
  return { digest: digestOf(identifyClosure(closure).digest, settings, run), reachesGlobals };
}

function isConstructor(value: unknown): boolean {
  return typeof value === "function" && "prototype" in value && /^class\b|\bthis\b/.test(String(value));
}

// The settings that a Spark installation gives every application, as spark-submit would read them.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findSparkHome } from "./spark-home.js";

/** Spark takes these where the file says nothing. */
const VARIABLES = {
  "spark.driver.memory": "SPARK_DRIVER_MEMORY",
  "spark.executor.memory": "SPARK_EXECUTOR_MEMORY",
  "spark.executor.cores": "SPARK_EXECUTOR_CORES",
};

const CONTROL_CHARACTERS: Readonly<Record<string, string>> = { t: "\t", n: "\n", r: "\r", f: "\f" };
/** A comment, or a line together with those that a final backslash joins to it. */
const LOGICAL_LINE = /^[ \t\f]*(?:[#!].*|((?:\\[\s\S]|[^\\\n])+))/gm;
const KEY_AND_VALUE = /^((?:\\.|[^\\=:\s])*)\s*[=:]?(.*)$/s;

function unescaped(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, code, character) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (CONTROL_CHARACTERS[character] ?? character),
  );
}

/** Reads Java's format for properties. Spark trims the values. */
export function parseProperties(text: string): Map<string, string> {
  const properties = new Map<string, string>();
  for (const [, line] of text.replace(/\r\n?/g, "\n").matchAll(LOGICAL_LINE)) {
    const [, key, value] = KEY_AND_VALUE.exec(line?.replace(/\\\n[ \t\f]*/g, "") ?? "") ?? [];
    if (key) properties.set(unescaped(key), unescaped(value).trim());
  }
  return properties;
}

/** The text of spark-defaults.conf, or nothing if there is none. */
export function siteDefaultsText(home: string, env: NodeJS.ProcessEnv = process.env): string {
  const path = join(env.SPARK_CONF_DIR ?? join(home, "conf"), "spark-defaults.conf");
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

/** A Spark that is missing, or a file that cannot be read, gives none. The start of Spark reports those. */
export function readSiteDefaults(env: NodeJS.ProcessEnv = process.env): Map<string, string> {
  const defaults = new Map<string, string>();
  for (const [key, name] of Object.entries(VARIABLES)) if (env[name]) defaults.set(key, env[name]);
  try {
    const properties = parseProperties(siteDefaultsText(findSparkHome(env), env));
    for (const [key, value] of properties) if (key.startsWith("spark.")) defaults.set(key, value);
  } catch {
    // Settings must still be listed, so that the user can change the master.
  }
  return defaults;
}

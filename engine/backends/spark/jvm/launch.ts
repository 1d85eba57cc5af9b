import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { siteDefaultsText } from "../../../conf/site-defaults.js";
import type { SparkProperties } from "../properties.js";
import type { Installation } from "./installation.js";

/** The driver's JVM. It stops when its standard input closes, as it does when this process dies. */
export interface Jvm {
  readonly process: ChildProcessWithoutNullStreams;
  readonly token: Buffer;
  /** Where the bridge listens on 127.0.0.1. It stays pending if the JVM ends first. */
  readonly port: Promise<number>;
  readonly ended: Promise<void>;
  /** The last line of its log that tells of an error. */
  lastError(): string | null;
}

const ERROR_LINE = /^(?!\s).*(?:\bERROR\b|Exception\b|Error\b)/;

function propertyLines(properties: Readonly<Record<string, string>>): string {
  const escaped = (text: string): string =>
    text.replace(/[^\w.]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return Object.entries(properties)
    .map(([key, value]) => `${escaped(key)}=${escaped(value)}\n`)
    .join("");
}

/** A properties file replaces spark-defaults.conf, so that goes in too. A later line wins. */
function propertiesText(home: string, { defaults, settings }: SparkProperties): string {
  return [propertyLines(defaults), siteDefaultsText(home), propertyLines(settings)].join("\n\n");
}

/** Settings go in a private file and the token on standard input, since any user can read a command line. */
export function launch({ home, scalaVersion }: Installation, jar: string, properties: SparkProperties): Jvm {
  const directory = mkdtempSync(join(tmpdir(), "kindling-submit-"));
  const file = join(directory, "spark.properties");
  writeFileSync(file, propertiesText(home, properties), { mode: 0o600 });
  const env = {
    SPARK_SCALA_VERSION: scalaVersion,
    ...process.env,
    SPARK_HOME: home,
  };
  // In its own process group, so that Ctrl-C in a terminal does not take the cache with it.
  const child = spawn(
    join(home, "bin/spark-submit"),
    ["--properties-file", file, "--class", "kindling.Bridge", jar, file],
    {
      env,
      detached: true,
    },
  );
  const token = randomBytes(32);
  child.stdin.on("error", () => {}).write(token);

  let lastError: string | null = null;
  const port = new Promise<number>((resolve) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        const announced = /^kindling-bridge-port (\d+)$/.exec(line);
        if (announced) resolve(Number(announced[1]));
        else if (ERROR_LINE.test(line)) lastError = line.replace(/^[\d/]+ [\d:]+ /, "");
      });
    }
  });
  const ended = new Promise<void>((resolve) => {
    child.on("close", () => resolve());
    child.on("error", (error) => {
      lastError = error.message;
    });
  }).then(() => rmSync(directory, { recursive: true, force: true }));
  return { process: child, token, port, ended, lastError: () => lastError };
}

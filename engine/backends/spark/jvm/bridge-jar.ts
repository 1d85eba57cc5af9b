import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { zipSync } from "fflate";
import { JAVA_DIRECTORY } from "../layout.js";
import type { Installation } from "./installation.js";

const JANINO = "org.codehaus.commons.compiler.samples.CompilerDemo";

const filesIn = (directory: string): string[] => readdirSync(directory).map((name) => join(directory, name));

async function compile(
  { home, java }: Installation,
  sources: string[],
  output: string,
  signal: AbortSignal,
): Promise<void> {
  const jars = join(home, "jars");
  const options = ["-classpath", filesIn(jars).join(delimiter), "-d", output];
  try {
    await promisify(execFile)(java, ["-cp", join(jars, "*"), JANINO, ...options, ...sources], { signal });
  } catch (error) {
    const { stderr, stdout } = error as { stderr: string; stdout: string };
    throw new Error(`Kindling's bridge did not compile with ${java} and the Spark in ${home}: ${stderr || stdout}`);
  }
}

/** The path of the bridge's jar for this Spark. The first use compiles it into the user's cache folder. */
export async function bridgeJar(installation: Installation, signal: AbortSignal): Promise<string> {
  const sources = filesIn(JAVA_DIRECTORY).sort();
  const hash = createHash("sha256").update(installation.coreJar);
  for (const source of sources) hash.update(readFileSync(source));
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kindling");
  const jar = join(cache, `bridge-${hash.digest("hex").slice(0, 16)}.jar`);
  if (existsSync(jar)) return jar;

  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const build = mkdtempSync(join(cache, "build-"));
  try {
    await compile(installation, sources, build, signal);
    const classes = readdirSync(join(build, "kindling")).map((name) => `kindling/${name}`);
    const entries = Object.fromEntries(classes.map((name) => [name, readFileSync(join(build, name))]));
    writeFileSync(join(build, "bridge.jar"), zipSync(entries));
    renameSync(join(build, "bridge.jar"), jar);
  } finally {
    rmSync(build, { recursive: true, force: true });
  }
  return jar;
}

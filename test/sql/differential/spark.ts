import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { findInstallation } from "#engine/backends/spark/jvm/installation.js";
import { QUICK_JVM } from "../../support/spark.js";
import type { Answer, Question } from "./answer.js";

const OPENED = ["java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar"];

/** Starts Apache Spark, which answers one question at a time. It needs a JDK, to run Oracle.java. */
export function startSpark() {
  const { home, java } = findInstallation();
  const options = [...QUICK_JVM.split(" "), ...OPENED.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`)];
  const source = fileURLToPath(new URL("Oracle.java", import.meta.url));
  const child = spawn(java, [...options, "-Xmx1g", "-cp", join(home, "jars", "*"), source], {
    env: { ...process.env, SPARK_LOCAL_IP: "127.0.0.1" },
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log = (log + text).slice(-4000);
  });
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async ask({ sql, timeZone }: Question): Promise<Answer> {
      child.stdin.write(`${JSON.stringify({ sql, timeZone })}\n`);
      const { value } = await lines.next();
      if (value === undefined) throw new Error(`Spark ended:\n${log}`);
      return JSON.parse(value);
    },
    async stop() {
      child.stdin.end();
      await closed;
    },
  };
}

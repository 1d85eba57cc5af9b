import { type Driver, redact, type SettingRow } from "../../engine/host.js";
import { type Magic, UsageError } from "./magic.js";
import { didYouMean } from "./nearest.js";

/** Spark's way to name an environment variable in a setting. */
const FROM_ENVIRONMENT = `\${env:NAME}`;
const REFERENCE = /\$\{env:(\w+)\}/g;

const ORIGIN_NOTES: Record<SettingRow["origin"], string> = {
  given: "",
  site: " (site default)",
  default: " (default)",
  fixed: " (fixed)",
};

export const configMagic: Magic = {
  name: "%config",
  usage: "%config [KEY[=VALUE] ...]",
  help: [
    "Lists the settings, or changes them.",
    "A key alone shows that setting. Quote a value that holds spaces.",
    `Secrets are never shown. To keep one out of the cell's source too, write KEY=${FROM_ENVIRONMENT}.`,
    "A setting that needs new executors drops the cache; RDD variables keep working and compute again.",
  ].join("\n"),

  async run({ args, driver, output }) {
    const changes = args.filter((word) => word.includes("="));
    if (changes.length === 0) {
      output.display({ "text/plain": listing(args.length > 0 ? select(driver, args) : driver.conf.list()) });
      return;
    }
    // No word is quoted back, since any may be part of a secret.
    if (changes.length < args.length || changes.some((word) => word.startsWith("="))) {
      throw new UsageError(
        "Write each setting as KEY=VALUE, with no space around = and quotes around a value that has spaces.",
      );
    }
    const typed = changes.map((word) => word.split(/=(.*)/s, 2));
    const settings = Object.fromEntries(typed.map(([key, value]) => [key, value.replace(REFERENCE, readVariable)]));
    const before = driver.conf.list().map(({ key }) => key);
    const hadCache = driver.store.storage().caches.some(({ cachedPartitions }) => cachedPartitions > 0);
    const { restarted } = await driver.configure(settings).catch((error: Error) => {
      throw error instanceof RangeError ? new UsageError(error.message) : error;
    });
    for (const { key, value, help } of select(driver, Object.keys(settings))) {
      const remark = before.includes(key) ? "" : `  (${help}.${didYouMean(key, before)})`;
      output.stream("stdout", `${key}=${value}${remark}\n`);
    }
    if (typed.some(([key, value]) => !value.includes("${env:") && redact(key, value) !== value)) {
      output.stream("stderr", `A secret typed in a cell is saved with it. Write KEY=${FROM_ENVIRONMENT} instead.\n`);
    }
    const dropped = hadCache ? ", so the cache was dropped. RDD variables still work, and compute again" : "";
    if (restarted) output.stream("stdout", `This takes new executors${dropped}.\n`);
  },
};

function readVariable(_reference: string, name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new UsageError(`The kernel has no environment variable ${name}.`);
  return value;
}

function select(driver: Driver, keys: readonly string[]): SettingRow[] {
  const rows = driver.conf.list();
  return keys.map((key, index) => {
    const row = rows.find((candidate) => candidate.key === key);
    if (row) return row;
    const known = rows.map((candidate) => candidate.key);
    if (index === 0) throw new UsageError(`${key} is not set.${didYouMean(key, known)}`);
    throw new UsageError(`Word ${index + 1} is not a setting. To change one, write KEY=VALUE.`);
  });
}

function listing(rows: readonly SettingRow[]): string {
  const values = rows.map(({ value, origin }) => (value === null ? "(unset)" : value + ORIGIN_NOTES[origin]));
  const keyWidth = Math.max(...rows.map(({ key }) => key.length));
  const valueWidth = Math.min(24, Math.max(...values.map((value) => value.length)));
  return rows
    .map(({ key, help }, index) => `${key.padEnd(keyWidth)}  ${values[index].padEnd(valueWidth)}  ${help}`)
    .join("\n");
}

// Errors as the user sees them: their own frames, by cell and line, and none of the kernel's.

import { fileURLToPath } from "node:url";
import { inspect, types } from "node:util";
import { type CallSite, formatSite, siteOf } from "../../engine/host.js";
import { TaskError } from "../../engine/index.js";
import { ChartError } from "../charts/chart-error.js";
import { UsageError } from "../magics/magic.js";
import { CompileError } from "./problems.js";
import type { CellSources } from "./sources.js";

export interface Failure {
  readonly name: string;
  readonly message: string;
  readonly traceback: string[];
}

const BUILD_URL = new URL("../../", import.meta.url);
const OURS = [BUILD_URL.href, fileURLToPath(BUILD_URL), "node:"];
const FRAME = /^\s+at (?:async )?(?:(.+?) \((.*):(\d+):\d+\)|(.*):(\d+):\d+)$/;

const MAX_FRAMES = 12;
const MAX_CAUSES = 3;
const MAX_MESSAGE_CHARACTERS = 10_000;
const MAX_LINE_CHARACTERS = 160;

/** Keeps the kernel's frames out of `error.stack` too, which cells print for themselves. */
export function trimStacks(): void {
  // Room for the user's frames below those of the engine.
  Error.stackTraceLimit = 50;
  Error.prepareStackTrace = (error, sites): string => {
    const files = sites.map((site) => site.getScriptNameOrSourceURL() ?? "");
    const fromCell = files.some((file) => /In\[\d+\]$/.test(file));
    const shown = fromCell ? sites.filter((_, index) => !isOurs(files[index])) : sites;
    return [Error.prototype.toString.call(error), ...shown].join("\n    at ");
  };
}

export class Tracebacks {
  constructor(private readonly sources: CellSources) {}

  /** `fallback` is where the cell was waiting, for an error whose stack names no cell. */
  describe(thrown: unknown, fallback?: CallSite): Failure {
    try {
      return this.#describe(thrown, fallback, 0);
    } catch {
      // A getter or a proxy threw in turn. Inside the handler for uncaught errors, that would end the kernel.
      return this.#describe(new Error("Something was thrown that cannot be read."), fallback, 0);
    }
  }

  #describe(thrown: unknown, fallback: CallSite | undefined, causes: number): Failure {
    if (!isError(thrown)) {
      const message = inspect(thrown).slice(0, MAX_MESSAGE_CHARACTERS);
      return {
        name: "Error",
        message,
        traceback: [`Threw ${message}`, ...this.#format(fallback ? [{ site: fallback }] : [])],
      };
    }
    const name = String(thrown.name);
    const message = asWritten(String(thrown.message)).slice(0, MAX_MESSAGE_CHARACTERS);
    const stack = String(thrown.stack ?? "");
    if (thrown instanceof CompileError || thrown instanceof TaskError)
      return { name, message, traceback: stack.split("\n") };
    if (thrown instanceof UsageError || thrown instanceof ChartError)
      return { name, message, traceback: [`${name}: ${message}`] };

    const frames = framesOf(stack.replace(thrown.message, ""));
    if (fallback && frames.every(({ site }) => site.cell === null)) frames.push({ site: fallback });
    const traceback = [`${name}: ${message}`, ...this.#format(frames)];
    const reasons = thrown instanceof AggregateError ? thrown.errors.slice(0, MAX_CAUSES) : [thrown.cause];
    for (const reason of causes < MAX_CAUSES ? reasons : []) {
      if (reason === undefined) continue;
      const [first, ...rest] = this.#describe(reason, undefined, causes + 1).traceback;
      traceback.push(`Caused by: ${first}`, ...rest);
    }
    return { name, message, traceback };
  }

  #format(frames: readonly Frame[]): string[] {
    const quoted = frames.find(({ site }) => this.sources.line(site.cell, site.line) !== null);
    const lines = frames.slice(0, MAX_FRAMES).flatMap((frame) => {
      const { name, site } = frame;
      const at = name ? `    at ${name} (${formatSite(site)})` : `    at ${formatSite(site)}`;
      const code = frame === quoted && this.sources.line(site.cell, site.line);
      return code ? [at, `      ${code.trim().slice(0, MAX_LINE_CHARACTERS)}`] : [at];
    });
    return frames.length > MAX_FRAMES ? [...lines, "    …"] : lines;
  }
}

interface Frame {
  readonly name?: string;
  readonly site: CallSite;
}

function isOurs(file: string): boolean {
  return OURS.some((prefix) => file.startsWith(prefix));
}

function isError(value: unknown): value is Error {
  return value instanceof Error || types.isNativeError(value);
}

function framesOf(stack: string): Frame[] {
  const frames: Frame[] = [];
  for (const text of stack.split("\n")) {
    const match = FRAME.exec(text);
    if (!match) continue;
    const file = match[2] ?? match[4];
    if (isOurs(file) || file.startsWith("eval at ")) continue;
    const name = match[1]?.includes("<anonymous>") ? undefined : match[1]?.replace(/ \[as .*\]$/, "");
    const frame = { name: name && asWritten(name), site: siteOf(file, Number(match[3] ?? match[5]), 0) };
    // Runaway recursion is one frame over and over.
    if (JSON.stringify(frame) !== JSON.stringify(frames.at(-1))) frames.push(frame);
  }
  return frames;
}

/** V8 quotes the compiled code in its messages. */
function asWritten(text: string): string {
  return text
    .replace(
      /^Cannot assign to read only property ('.*') of object '\[object Object\]'$/,
      "Cannot assign to $1, which is constant",
    )
    .replaceAll(/\(0 ?, \$cell\.([^)]+)\)/g, "$1")
    .replaceAll(/\$cell\.|\$run\.init\./g, "")
    .replaceAll("$this", "this");
}

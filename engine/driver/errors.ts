import type { TaskAborted } from "../backends/backend.js";
import { formatSite } from "../closure/call-site.js";
import type { ActionCall } from "../lineage/context.js";
import type { StatusStore } from "../status/store.js";

const MOST_MESSAGE_LINES = 8;
const MOST_MESSAGE_CHARACTERS = 2000;
const MOST_FRAMES = 8;

/** What an action rejects with when its job is cancelled. */
export class JobCancelled extends Error {
  override name = "JobCancelled";
}

/** What an action rejects with when a task keeps failing. Its `stack` tells where, and on which record. */
export class TaskError extends Error {
  override name = "TaskError";
  /** The partition that failed. */
  readonly partition: number;
  /** The record that the failing function was given, in short. */
  readonly record: string | null;
  /** How often the task was tried. */
  readonly attempts: number;

  /** @internal */
  constructor({ failure, attempts }: TaskAborted, call: ActionCall, store: StatusStore) {
    const lines = failure.message.slice(0, MOST_MESSAGE_CHARACTERS).split("\n").slice(0, MOST_MESSAGE_LINES).join("\n");
    const message = lines.length < failure.message.length ? `${lines}…` : lines;
    super(failure.name === "Error" ? message : `${failure.name}: ${message}`);
    this.partition = failure.partition;
    this.record = failure.record;
    this.attempts = attempts;
    const tries = attempts > 1 ? `, tried ${attempts} times` : "";
    this.stack = [
      `${this.name}: ${this.message}`,
      ...failure.frames.slice(0, MOST_FRAMES).map((frame) => `    ${frame.trim().replace(/^(?!at )/, "at ")}`),
      ...(failure.record === null ? [] : [`  record: ${failure.record}`]),
      `  in partition ${failure.partition} of ${store.label(failure.rdd)}${tries}`,
      `  for ${call.action} at ${formatSite(call.site)}`,
    ].join("\n");
  }
}

// The worker's pipes to its executor. Within a task they block, because a partition's iterator is synchronous.

import { read, readSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { allocateBody, decodeBody, encodeFrame, type Frame, PREFIX_BYTES } from "../frame.js";
import type { TaskOrder, WorkerNotice, WorkerRequest } from "../messages.js";

const IN = 3;
const OUT = 4;

/** With the executor gone there is nothing to tidy for, and no handler of the user's may keep the process. */
export function die(): void {
  process.kill(process.pid, "SIGKILL");
}

function fill<Target extends Buffer>(target: Target, from = 0): Target {
  for (let filled = from; filled < target.length; ) {
    const count = readSync(IN, target, filled, target.length - filled, null);
    if (count === 0) die();
    filled += count;
  }
  return target;
}

export function notify(message: WorkerNotice | WorkerRequest, parts?: readonly Uint8Array[]): void {
  writeFileSync(OUT, encodeFrame(message, parts));
}

export function request<Reply>(message: WorkerRequest, parts?: readonly Uint8Array[]): Frame<Reply> {
  notify(message, parts);
  return decodeBody(fill(allocateBody(fill(Buffer.alloc(PREFIX_BYTES)))));
}

/** Leaves the event loop running, for what tasks keep open between them, such as a connection pool. */
export async function nextOrder(): Promise<TaskOrder> {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  const { bytesRead } = await promisify(read)(IN, prefix, 0, PREFIX_BYTES, null);
  return decodeBody<TaskOrder>(fill(allocateBody(fill(prefix, bytesRead)))).message;
}

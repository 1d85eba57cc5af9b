// The entry point of an executor's process.

import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { encodeFrame, frameDecoder } from "../framing.js";
import { type ExecutorOptions, ORDER_FD, type Order, REPORT_FD, type Report } from "../messages.js";
import { Executor } from "./executor.js";
import { Handshake } from "./handshake.js";
import type { WatchdogData } from "./watchdog.js";

const ORDER_BUFFER_BYTES = 256 * 1024;

const options: ExecutorOptions = JSON.parse(process.argv[2]);
const handshake = new Handshake();
const mail = new MessageChannel();

function report(message: Report): void {
  const frame = encodeFrame(message);
  try {
    writeFileSync(REPORT_FD, frame);
  } catch (error) {
    // If the driver is gone, the watchdog is about to clean up and end the process.
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "EPIPE" && code !== "ECONNRESET") throw error;
  }
}

const executor = new Executor(options, handshake, report, () => receiveMessageOnPort(mail.port1)?.message);

// The watchdog's messages only wake this thread. Mail has its own port, since a termination could lose an event.
const workerData: WatchdogData = { options, handshake: handshake.memory, mailbox: mail.port2 };
new Worker(new URL("./watchdog.js", import.meta.url), { workerData, transferList: [mail.port2], execArgv: [] })
  .on("message", () => executor.wake())
  .on("error", (error) => {
    process.stderr.write(`${error.stack}\n`);
    process.exit(1);
  });

const decodeOrders = frameDecoder<Order>((order, attachments) => executor.obey(order, attachments));
// One buffer for all reads, where a stream would allocate for each.
const buffer = Buffer.allocUnsafeSlow(ORDER_BUFFER_BYTES);
const callback = (length: number): boolean => {
  handshake.shield(() => decodeOrders(buffer.subarray(0, length)));
  return true;
};
const reading = { fd: ORDER_FD, writable: false, onread: { buffer, callback } };
new Socket(reading).on("error", () => {});

process.on("SIGINT", () => {});
process.on("uncaughtException", (error) => executor.reportUncaught(error));
process.on("unhandledRejection", (error) => executor.reportUncaught(error));
report({ type: "ready" });

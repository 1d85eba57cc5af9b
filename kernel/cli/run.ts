import { dirname, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { ErrorContent } from "../protocol/messages.js";
import type { KernelClient } from "./client.js";
import { KERNELSPEC } from "./kernelspec.js";
import { LocalKernel } from "./local-kernel.js";
import { type Cell, formatNotebook, type Notebook, readNotebook, textOf } from "./notebook.js";
import { OutputRecorder } from "./outputs.js";
import { renderReport } from "./report.js";
import { prepareSave } from "./save.js";
import { parseSettings } from "./settings.js";

export interface RunOptions {
  readonly output?: string;
  readonly html?: string;
  readonly conf?: readonly string[];
  readonly server?: string;
}

/** Runs a notebook from top to bottom. Throws at the first cell that fails, after saving what ran. */
export async function run(path: string, { output, html, conf = [], server }: RunOptions): Promise<void> {
  const settings = parseSettings(conf);
  const notebook = readNotebook(path);
  const language = notebook.metadata.kernelspec?.language ?? "typescript";
  if (!/^(type|java)script$/i.test(language)) throw new Error(`${path} is a ${language} notebook, not TypeScript.`);
  if (html !== undefined && [path, output].some((other) => other && resolve(other) === resolve(html))) {
    throw new Error("--html names a notebook, which the report would overwrite.");
  }
  const [saveNotebook, saveReport] = [output, html].map((file) => (file === undefined ? file : prepareSave(file)));

  const kernel = server
    ? await (await import("./server-kernel.js")).ServerKernel.start(server)
    : await LocalKernel.start({ cwd: dirname(path), settings });
  try {
    if (server) await configure(kernel, settings);
    Object.assign(notebook.metadata, { kernelspec: KERNELSPEC, language_info: kernel.info.language_info });
    try {
      await runCells(notebook, kernel);
    } finally {
      saveNotebook?.(formatNotebook(notebook));
      saveReport?.(renderReport(notebook, path));
    }
  } finally {
    await kernel
      .shutdown()
      .catch((error) => console.error(`kindling: the kernel may be left running: ${error.message}`));
  }
}

/** A server starts its kernels from the kernelspec alone, so settings reach them as a magic. */
async function configure(kernel: KernelClient, settings: Record<string, string>): Promise<void> {
  const words = Object.entries(settings).map(([key, value]) => JSON.stringify(`${key}=${value}`));
  if (words.length === 0) return;
  const reply = await kernel.execute({ code: `%config ${words.join(" ")}`, store_history: false }).reply;
  if (reply.status !== "ok") throw new Error(String(reply.evalue));
}

async function runCells(notebook: Notebook, kernel: KernelClient): Promise<void> {
  const recorder = new OutputRecorder();
  kernel.onPublished((message) => {
    recorder.record(message);
    const { header, content } = message;
    if (header.msg_type === "stream") print(content.name === "stderr" ? "stderr" : "stdout", String(content.text));
  });
  let interrupted = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      interrupted = true;
      kernel.interrupt().catch(() => {});
    });
  }
  let count = 0;
  for (const cell of notebook.cells) {
    const tags = cell.metadata.tags ?? [];
    if (cell.cell_type !== "code" || !textOf(cell.source).trim() || tags.includes("skip-execution")) continue;
    // Numbered as in tracebacks, by execution count.
    const place = `cell ${++count}`;
    const error = await runCell(cell, kernel, recorder).catch((death: Error) => {
      cell.outputs?.push({
        output_type: "error",
        ename: "KernelDied",
        evalue: death.message,
        traceback: [death.message],
      });
      throw new Error(`${place} failed: ${death.message}`);
    });
    if (interrupted) throw new Error(`interrupted in ${place}`);
    if (error && !tags.includes("raises-exception")) throw new Error(`${place} failed with ${error.ename}`);
  }
}

async function runCell(cell: Cell, kernel: KernelClient, recorder: OutputRecorder): Promise<ErrorContent | undefined> {
  const { id, reply } = kernel.execute({ code: textOf(cell.source) });
  cell.outputs = recorder.track(id);
  const content = await reply;
  cell.execution_count = content.execution_count as number;
  // Printed only now, since a display may be updated until its cell ends.
  for (const output of cell.outputs) {
    if (output.output_type === "error") print("stderr", `${output.traceback.join("\n")}\n`);
    else if ("data" in output && output.data["text/plain"]) print("stdout", `${textOf(output.data["text/plain"])}\n`);
  }
  return content.status === "ok" ? undefined : (content as ErrorContent);
}

function print(name: "stdout" | "stderr", text: string): void {
  process[name].write(process[name].isTTY ? text : stripVTControlCharacters(text));
}

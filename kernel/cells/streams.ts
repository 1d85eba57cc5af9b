import { Console } from "node:console";
import { syncBuiltinESMExports } from "node:module";
import { StringDecoder } from "node:string_decoder";
import { currentOwner } from "./owner.js";

/** Sends what is written to `process.stdout` and `process.stderr`, and so to `console`, to the cell that wrote it. */
export function captureStreams(): void {
  for (const name of ["stdout", "stderr"] as const) {
    const stream = process[name];
    const original = stream.write.bind(stream);
    const decoder = new StringDecoder();
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      const output = currentOwner()?.output;
      if (!output) return original(chunk, ...(rest as []));
      const [encoding] = rest;
      const bytes =
        typeof chunk === "string" && typeof encoding === "string"
          ? Buffer.from(chunk, encoding as BufferEncoding)
          : chunk;
      output.stream(name, decoder.write(bytes));
      const callback = rest.at(-1);
      if (typeof callback === "function") process.nextTick(callback);
      return true;
    };
    // The kernel may have been started from a terminal, but its output does not go there.
    stream.isTTY = false;
  }
  // The global console also hands its arguments to V8's inspector, which keeps the last thousand, and with an RDD
  // its cache. A console of our own only prints.
  Object.assign(console, new Console(process.stdout, process.stderr));
  syncBuiltinESMExports();
}

// Messages on a pipe: a 32-bit length, then the value as V8 serializes it.

import { DefaultSerializer, deserialize } from "node:v8";
import { frameSplitter } from "../frame-splitter.js";

const PREFIX_BYTES = 4;
const BLANK_PREFIX = new Uint8Array(PREFIX_BYTES);

/** One buffer, so that a message is one write. */
export function encodeFrame(message: unknown): Buffer {
  const serializer = new DefaultSerializer();
  serializer.writeRawBytes(BLANK_PREFIX);
  serializer.writeHeader();
  serializer.writeValue(message);
  const frame = serializer.releaseBuffer();
  frame.writeUInt32LE(frame.length - PREFIX_BYTES);
  return frame;
}

/** Gives a function that takes a pipe's chunks. Byte arrays in a message are views of that message alone. */
export function frameDecoder<Message>(receive: (message: Message) => void): (chunk: Buffer) => void {
  return frameSplitter(
    PREFIX_BYTES,
    (prefix) => prefix.readUInt32LE(),
    (body) => receive(deserialize(body)),
  );
}

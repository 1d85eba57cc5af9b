// Messages on a pipe: a 32-bit length, a byte for the kind of frame, then the value as V8 serializes it.

import { DefaultSerializer, deserialize } from "node:v8";
import { frameSplitter } from "../frame-splitter.js";

const LENGTH_BYTES = 4;
const PREFIX_BYTES = LENGTH_BYTES + 1;
const BLANK_PREFIX = new Uint8Array(PREFIX_BYTES);
/** The kind of frame that holds bytes as they are, for the next message. */
const ATTACHMENT = 1;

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

/** What to write, in turn, ahead of a message that takes `bytes` along. Neither side copies them. None may be empty. */
export function encodeAttachment(bytes: Uint8Array): Uint8Array[] {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32LE(bytes.length);
  prefix[LENGTH_BYTES] = ATTACHMENT;
  return [prefix, bytes];
}

/** Gives a function that takes a pipe's chunks. Byte arrays in a message are views of that message alone. */
export function frameDecoder<Message>(
  receive: (message: Message, attachments: Uint8Array[]) => void,
): (chunk: Buffer) => void {
  const attachments: Uint8Array[] = [];
  let isAttachment = false;
  const readPrefix = (prefix: Buffer): number => {
    isAttachment = prefix[LENGTH_BYTES] === ATTACHMENT;
    return prefix.readUInt32LE();
  };
  return frameSplitter(PREFIX_BYTES, readPrefix, (body) => {
    if (isAttachment) attachments.push(body);
    else receive(deserialize(body), attachments.splice(0));
  });
}

// The one message format between Node and the JVM, on the driver and on executors. Frame.java is its other half.
//
//   u64 size of the body | u32 count | u32 length of each section | the sections
//
// Numbers are big-endian. The first section is JSON and the rest are bytes. The table and each section are padded
// to 8 bytes, so that typed columns can be read in place.

import { frameSplitter } from "../frame-splitter.js";

export const PREFIX_BYTES = 8;

/** A message and the binary parts that come with it. */
export interface Frame<Message> {
  readonly message: Message;
  readonly parts: readonly Uint8Array[];
}

const padded = (length: number): number => Math.ceil(length / 8) * 8;

/** The frame with its prefix, in a buffer of its own. */
export function encodeFrame(message: object, parts: readonly Uint8Array[] = []): Buffer<ArrayBuffer> {
  const sections = [Buffer.from(JSON.stringify(message)), ...parts];
  let offset = PREFIX_BYTES + padded(4 + 4 * sections.length);
  const frame = Buffer.alloc(sections.reduce((size, { length }) => size + padded(length), offset));
  frame.writeBigUInt64BE(BigInt(frame.length - PREFIX_BYTES));
  frame.writeUInt32BE(sections.length, PREFIX_BYTES);
  sections.forEach((section, index) => {
    frame.writeUInt32BE(section.length, PREFIX_BYTES + 4 + 4 * index);
    frame.set(section, offset);
    offset += padded(section.length);
  });
  return frame;
}

const bodyLength = (prefix: Buffer): number => Number(prefix.readBigUInt64BE());

/** Room for the body that follows a prefix. */
export function allocateBody(prefix: Buffer): Buffer<ArrayBuffer> {
  return Buffer.allocUnsafeSlow(bodyLength(prefix));
}

/** The parts are views of `body`. */
export function decodeBody<Message>(body: Buffer): Frame<Message> {
  const count = body.readUInt32BE();
  let offset = padded(4 + 4 * count);
  const [json, ...parts] = Array.from({ length: count }, (_, index) => {
    const section = new Uint8Array(body.buffer, body.byteOffset + offset, body.readUInt32BE(4 + 4 * index));
    offset += padded(section.length);
    return section;
  });
  return { message: JSON.parse(new TextDecoder().decode(json)), parts };
}

/** Gives a function that takes a stream's chunks and passes on each whole body. */
export function bodySplitter(receive: (body: Buffer<ArrayBuffer>) => void): (chunk: Buffer) => void {
  return frameSplitter(PREFIX_BYTES, bodyLength, receive);
}

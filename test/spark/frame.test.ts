import fc from "fast-check";
import { expect, test } from "vitest";
import { bodySplitter, decodeBody, encodeFrame, type Frame } from "#engine/backends/spark/frame.js";

const frames = fc.array(
  fc.record({
    message: fc.record({ text: fc.string({ unit: "binary" }) }),
    parts: fc.array(fc.uint8Array({ maxLength: 40 }), { maxLength: 5 }),
  }),
);

test("frames come back the same, with aligned parts, however the stream is cut", () => {
  fc.assert(
    fc.property(frames, fc.integer({ min: 1, max: 200 }), (sent, chunkBytes) => {
      const stream = Buffer.concat(sent.map(({ message, parts }) => encodeFrame(message, parts)));
      const received: Frame<unknown>[] = [];
      const take = bodySplitter((body) => received.push(decodeBody(body)));
      for (let at = 0; at < stream.length; at += chunkBytes) take(stream.subarray(at, at + chunkBytes));
      expect(received).toEqual(sent);
      for (const part of received.flatMap(({ parts }) => parts)) expect(part.byteOffset % 8).toBe(0);
    }),
    { seed: 1 },
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeAttachment, encodeFrame, frameDecoder } from "#engine/backends/embedded/framing.js";

test("messages and their attachments come back whole and in order, wherever the pipe cuts them", () => {
  const message = fc.tuple(
    fc.record({ text: fc.string(), bytes: fc.uint8Array({ maxLength: 300 }), number: fc.double() }),
    fc.array(fc.uint8Array({ minLength: 1 }), { maxLength: 2 }),
  );
  fc.assert(
    fc.property(fc.array(message), fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 }), (messages, cuts) => {
      const stream = Buffer.concat(
        messages.flatMap(([value, attached]) => [...attached.flatMap(encodeAttachment), encodeFrame(value)]),
      );
      const received = [];
      const decode = frameDecoder((value, attached) =>
        received.push([value, attached.map((bytes) => new Uint8Array(bytes))]),
      );
      for (let at = 0, i = 0; at < stream.length; at += cuts[i++ % cuts.length]) {
        decode(stream.subarray(at, at + cuts[i % cuts.length]));
      }
      expect(received).toEqual(messages);
    }),
    { seed: 1 },
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeFrame, frameDecoder } from "#engine/backends/embedded/framing.js";

test("messages come back whole and in order, wherever the pipe cuts them", () => {
  const message = fc.record({ text: fc.string(), bytes: fc.uint8Array({ maxLength: 300 }), number: fc.double() });
  fc.assert(
    fc.property(fc.array(message), fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 }), (messages, cuts) => {
      const stream = Buffer.concat(messages.map(encodeFrame));
      const received = [];
      const decode = frameDecoder((value) => received.push(value));
      for (let at = 0, i = 0; at < stream.length; at += cuts[i++ % cuts.length]) {
        decode(stream.subarray(at, at + cuts[i % cuts.length]));
      }
      expect(received).toEqual(messages);
    }),
    { seed: 1 },
  );
});

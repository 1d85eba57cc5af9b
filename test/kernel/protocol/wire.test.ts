import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toJson, Wire } from "#kernel/protocol/wire.js";

const KEY = { key: "secret", signature_scheme: "hmac-sha256" };
const RUNS = { seed: 1, numRuns: 300 };

function frames(wire: Wire, content: object, header = wire.header("execute_request")) {
  return wire.encode(["peer"], header, {}, toJson(content)).map((frame) => Buffer.from(frame));
}

describe("Wire", () => {
  it("decodes what it encodes", () => {
    fc.assert(
      fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (content) => {
        const message = new Wire(KEY).decode(frames(new Wire(KEY), content));
        expect(JSON.stringify(message.content)).toBe(JSON.stringify(content));
        expect(Buffer.concat(message.identities).toString()).toBe("peer");
      }),
      RUNS,
    );
  });

  it("refuses a message with any one bit changed", () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 6 }), fc.nat(), fc.nat(7), (frame, position, bit) => {
        const sent = frames(new Wire(KEY), { code: "1" });
        sent[frame][position % sent[frame].length] ^= 1 << bit;
        expect(() => new Wire(KEY).decode(sent)).toThrow(/signature|frames/);
      }),
      RUNS,
    );
  });

  it("refuses a replay, even one too old to be remembered", () => {
    const [sender, receiver] = [new Wire(KEY), new Wire(KEY, 4)];
    const sent = Array.from({ length: 20 }, (_, second) =>
      frames(sender, {}, { ...sender.header("execute_request"), date: new Date(second * 1000).toISOString() }),
    );
    for (const message of sent) receiver.decode(message);
    for (const message of sent) expect(() => receiver.decode(message)).toThrow("replay");
  });

  it("refuses to work without a key", () => {
    expect(() => new Wire({ ...KEY, key: "" })).toThrow("no key");
  });
});

it("replaces half a surrogate pair, and nothing that only looks like one", () => {
  const text = fc.string({ unit: fc.constantFrom("\\", "ud83d", "\ud83d", "\ude00", "u", '"') });
  fc.assert(
    fc.property(text, (text) => {
      expect(JSON.parse(toJson({ text })).text).toBe(Buffer.from(text).toString());
    }),
    RUNS,
  );
});

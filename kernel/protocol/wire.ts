import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";
import type { Connection } from "./connection.js";
import { type Content, type Header, type Message, PROTOCOL_VERSION } from "./messages.js";

const DELIMITER = Buffer.from("<IDS|MSG>");
const REMEMBERED_SIGNATURES = 65_536;

export type Frame = string | Uint8Array;

/** JSON that Python can save: half of a surrogate pair, as `slice` may leave, becomes U+FFFD. */
export function toJson(content: object): string {
  return JSON.stringify(content).replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? "\ufffd");
}

/** Turns messages into signed zeromq frames, and back. */
export class Wire {
  readonly #session = randomUUID();
  readonly #algorithm: string;
  readonly #key: string;
  readonly #replays: ReplayGuard;

  constructor({ key, signature_scheme }: Pick<Connection, "key" | "signature_scheme">, memory = REMEMBERED_SIGNATURES) {
    if (!key) throw new Error("The connection file has no key, so any local user could run code. Set Session.key.");
    this.#algorithm = signature_scheme.replace(/^hmac-/, "");
    this.#key = key;
    this.#replays = new ReplayGuard(memory);
  }

  header(type: string): Header {
    return {
      msg_id: randomUUID(),
      msg_type: type,
      session: this.#session,
      username: "kindling",
      date: new Date().toISOString(),
      version: PROTOCOL_VERSION,
    };
  }

  encode(identities: readonly Frame[], header: Header, parent: Partial<Header>, json: string): Frame[] {
    const parts = [JSON.stringify(header), JSON.stringify(parent), "{}", json];
    return [...identities, DELIMITER, this.#sign(parts), ...parts];
  }

  /** Throws if the message is unsigned, replayed or malformed. Nothing is parsed until the signature holds. */
  decode(frames: readonly Buffer[]): Message {
    const start = frames.findIndex((frame) => frame.equals(DELIMITER));
    if (start < 0 || frames.length < start + 6) throw new Error("frames are missing");
    const signature = frames[start + 1];
    const parts = frames.slice(start + 2, start + 6);
    const expected = this.#sign(parts);
    if (signature.length !== expected.length || !timingSafeEqual(signature, Buffer.from(expected))) {
      throw new Error("the signature is wrong");
    }
    const [header, parent, metadata, content] = parts.map(parseObject);
    if (!isHeader(header)) throw new Error("the header is incomplete");
    if (!this.#replays.admit(expected, header)) throw new Error("it is a replay");
    const identities = frames.slice(0, start).map((frame) => new Uint8Array(frame));
    return { identities, header, parent, metadata, content };
  }

  #sign(parts: readonly Frame[]): string {
    const hmac = createHmac(this.#algorithm, this.#key);
    for (const part of parts) hmac.update(part);
    return hmac.digest("hex");
  }
}

/** Remembers recent signatures. A message too old to be remembered is known by its date. */
class ReplayGuard {
  readonly #recent = new Map<string, { session: string; time: number }>();
  readonly #forgottenUntil = new Map<string, number>();

  constructor(private readonly capacity: number) {}

  admit(signature: string, { session, date }: Header): boolean {
    const time = Date.parse(String(date));
    if (this.#recent.has(signature) || time <= this.#horizon(session)) return false;
    this.#recent.set(signature, { session, time });
    if (this.#recent.size > this.capacity) {
      const [[oldest, sent]] = this.#recent;
      this.#recent.delete(oldest);
      if (sent.time > this.#horizon(sent.session)) this.#forgottenUntil.set(sent.session, sent.time);
    }
    return true;
  }

  #horizon(session: string): number {
    return this.#forgottenUntil.get(session) ?? Number.NEGATIVE_INFINITY;
  }
}

function parseObject(frame: Buffer): Content {
  const value = JSON.parse(frame.toString());
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw new Error("a part is not an object");
  return value;
}

function isHeader(value: Content): value is Content & Header {
  return ["msg_id", "msg_type", "session"].every((field) => typeof value[field] === "string");
}

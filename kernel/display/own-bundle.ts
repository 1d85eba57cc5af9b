// Values that say how they are to be shown, in the ways that Deno's kernel knows.

import type { MimeBundle } from "../protocol/language.js";
import { textOf } from "./text.js";

const OWN_BUNDLE = Symbol.for("Jupyter.display");

interface Showable {
  readonly [OWN_BUNDLE]?: unknown;
  readonly outerHTML?: unknown;
  readonly nodeType?: unknown;
}

/** Bytes travel as base64. */
export function mimeData(content: unknown): unknown {
  return content instanceof Uint8Array ? Buffer.from(content).toString("base64") : content;
}

/** What the value's `Jupyter.display` method gives, which may be a promise, or the HTML of an element. */
export function ownBundle(value: unknown): MimeBundle | Promise<MimeBundle> | null {
  if (Object(value) !== value) return null;
  const showable = value as Showable;
  if (OWN_BUNDLE in showable && typeof showable[OWN_BUNDLE] === "function") {
    const given: unknown = showable[OWN_BUNDLE]();
    return given instanceof Promise ? given.then((bundle) => checked(bundle, value)) : checked(given, value);
  }
  if (!isElement(showable)) return null;
  const tag = /^<([\w-]+)/.exec(showable.outerHTML)?.[1];
  return { "text/html": showable.outerHTML, "text/plain": `<${tag ?? "HTML"}> element` };
}

/** A row of data that has such a field among others is not one, and its text must stay text. */
function isElement(value: Showable): value is { outerHTML: string } {
  if (!("outerHTML" in value) || typeof value.outerHTML !== "string") return false;
  const isRow = Object.getPrototypeOf(value) === Object.prototype && Object.keys(value).length > 1;
  return !isRow || "nodeType" in value;
}

function checked(bundle: unknown, value: unknown): MimeBundle {
  const entries = typeof bundle === "object" && bundle !== null ? Object.entries(bundle) : [];
  if (entries.length === 0 || entries.some(([type]) => !type.includes("/"))) {
    throw new TypeError(
      `A Jupyter.display method must give content by MIME type, as in { "text/html": "<b>hi</b>" }, not ${textOf(bundle).slice(0, 200)}`,
    );
  }
  const content = Object.fromEntries(entries.map(([type, data]) => [type, mimeData(data)]));
  return { ...content, "text/plain": content["text/plain"] ?? textOf(value) };
}

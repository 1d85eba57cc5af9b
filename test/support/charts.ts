import { compile } from "vega-lite";
import { expect } from "vitest";
import { VEGA_LITE } from "#kernel/charts/bundle.js";
import { METADATA } from "#kernel/protocol/language.js";
import type { Json } from "./kernel.js";

/** A name that would break out of HTML, SVG, a Vega expression or a field path if it were not kept as text. */
export const AWKWARD_NAME = `<img src=x> & "a.b"['c'] $x$ \\ {{y}}`;

/** Checks that a bundle is a whole chart, whose spec compiles with no warning. */
export function expectChart(bundle: Json) {
  const forms = Object.keys(bundle).filter((type) => type !== METADATA && type !== "image/svg+xml");
  expect(forms.sort()).toEqual([VEGA_LITE, "image/png", "text/plain"]);
  const warnings: unknown[] = [];
  const record = (...words: unknown[]) => warnings.push(words);
  const logger = { level: () => 2, warn: record, error: record, info: () => {}, debug: () => {} };
  compile(bundle[VEGA_LITE], { logger: logger as never });
  expect(warnings).toEqual([]);
  // A large chart has no SVG, and is checked by its marks alone.
  expect(bundle["image/svg+xml"] ?? "").not.toMatch(/NaN|undefined|Infinity/);
  expect(JSON.stringify(marksOf(bundle)) + bundle["text/plain"]).not.toMatch(
    /NaN|undefined|Infinity|"(x|y|width|height)":null/,
  );
}

/** The rows of data behind every mark. */
export function marksOf(bundle: Json): Json[] {
  return bundle[VEGA_LITE].vconcat.flatMap((section: Json) =>
    section.layer.flatMap((layer: Json) => JSON.parse(layer.data.values)),
  );
}

export function labelsOf(bundle: Json): string[] {
  return marksOf(bundle).flatMap((mark) => mark.text ?? []);
}

export function tipsOf(bundle: Json): Json[] {
  return marksOf(bundle).flatMap((mark) => mark.tip ?? []);
}

/** The rows of an HTML table, each by the names of its columns. */
export function rowsOf(bundle: Json): Json[] {
  const [names, ...rows] = [...bundle["text/html"].matchAll(/<tr>(.*?)<\/tr>/gs)].map(([, row]) =>
    [...row.matchAll(/<t[hd][^>]*>(.*?)<\/t[hd]>/gs)].map(([, cell]) =>
      cell.replace(/<\/?span[^>]*>/g, "").replace(/&#(\d+);/g, (_: string, code: string) => String.fromCharCode(+code)),
    ),
  );
  return rows.map((row) => Object.fromEntries(row.map((cell, index) => [names[index], cell])));
}

/** What outputs add to a notebook file. */
export function savedBytes(outputs: readonly object[]) {
  return Buffer.byteLength(JSON.stringify({ cells: [{ outputs }] }, null, 1));
}

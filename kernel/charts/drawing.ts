import { type Color, colorOf, GUTTER, inline, type Spec, WIDTH } from "./figure.js";
import { andMore } from "./list.js";
import { shorten, textWidth, wrap } from "./text-width.js";

/** The lines of a tooltip, by name. `title` is its heading. */
export type Tip = Record<string, string>;

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Rect extends Point {
  readonly width: number;
  readonly height: number;
}

interface Box extends Rect {
  readonly fill?: Color;
  readonly stroke?: Color;
  readonly radius?: number;
  readonly dash?: readonly number[];
  readonly tip?: Tip;
}

/** `path` is SVG path data in pixels from the point. */
interface Shape extends Point {
  readonly path: string;
  readonly fill?: Color;
  readonly stroke?: Color;
  readonly weight?: number;
  readonly dash?: readonly number[];
  readonly tip?: Tip;
}

/** `y` is the middle of the line. A text wider than `limit` is cut, and shown whole in a tooltip. */
interface Label extends Point {
  readonly text: string;
  readonly size?: number;
  readonly color?: Color;
  readonly bold?: boolean;
  readonly align?: "center" | "right";
  readonly limit?: number;
  readonly tip?: Tip;
}

const FONT_SIZE = 11;
const BOLD_WIDENING = 1.08;

const expr = (code: string): Spec => ({ expr: code });
const at = (code: string): Spec => ({ value: expr(code) });
const PAINT = { fill: colorOf("fill"), stroke: colorOf("stroke"), strokeDash: expr("datum.dash || []") };

/**
 * Marks placed in pixels, for what Vega-Lite has no layout for, such as a graph or rows of mixed content.
 * All text travels as data, so none of it is ever part of an expression.
 */
export class Drawing {
  readonly #boxes: Box[] = [];
  readonly #shapes: Shape[] = [];
  readonly #hotspots: Box[] = [];
  readonly #labels: Omit<Label, "limit">[] = [];

  box(box: Box): void {
    this.#boxes.push(box);
  }

  shape(shape: Shape): void {
    this.#shapes.push(shape);
  }

  /** One tooltip for an area and all that is drawn in it. */
  hotspot(area: Rect, tip: Tip): void {
    this.#hotspots.push({ ...area, tip });
  }

  /** Returns the width that it takes. */
  label({ limit = Number.POSITIVE_INFINITY, ...label }: Label): number {
    const size = (label.size ?? FONT_SIZE) * (label.bold ? BOLD_WIDENING : 1);
    const text = shorten(label.text.replace(/[\p{Cc}\p{Cs}]/gu, " "), limit, size);
    this.#labels.push({ ...label, text, tip: label.tip ?? (text === label.text ? undefined : { title: label.text }) });
    return textWidth(text, size);
  }

  /** The section's heading, above its plot. A note that has no room beside the text goes below it. */
  heading(text: string, note = "", y = -16): void {
    const limit = WIDTH + GUTTER;
    const isBeside = textWidth(text, 12 * BOLD_WIDENING) + 10 + textWidth(note, FONT_SIZE) <= limit;
    const width = this.label({ x: -GUTTER, y: isBeside ? y : y - 16, text, size: 12, bold: true, limit });
    if (note) this.label({ x: (isBeside ? width + 10 : 0) - GUTTER, y, text: note, color: "muted", limit });
  }

  /** Ends a list that was cut. */
  more(y: number, count: number, noun: string): void {
    this.label({ x: -GUTTER, y, text: andMore(count, noun), size: 10, color: "muted" });
  }

  /** Keys in a row that ends at the right edge. */
  legend(keys: readonly { text: string; color: Color }[], y = -16): void {
    let x = WIDTH;
    for (const { text, color } of keys.toReversed()) {
      x -= this.label({ x, y, text, size: 10, color: "muted", align: "right" }) + 13;
      this.box({ x, y: y - 5, width: 9, height: 9, fill: color, radius: 2 });
      x -= 12;
    }
  }

  /** The drawing as a section of a figure. `plots` are layers with scales, drawn under the shapes and labels. */
  section(height: number, plots: readonly Spec[] = []): Spec {
    const corner = { x2: at("datum.x + datum.width"), y2: at("datum.y + datum.height") };
    const boxes = layer(this.#boxes, { type: "rect", ...PAINT, cornerRadius: expr("datum.radius || 0") }, corner);
    const hotspots = layer(this.#hotspots, { type: "rect", fill: "transparent" }, corner);
    // A symbol of size 4 draws its path at a scale of one.
    const shapes = layer(this.#shapes, {
      type: "point",
      ...PAINT,
      shape: expr("datum.path"),
      size: 4,
      opacity: 1,
      strokeWidth: expr("datum.weight || 1"),
    });
    const labels = layer(this.#labels, {
      type: "text",
      text: expr("datum.text"),
      fill: expr("tones[datum.color || 'ink'] || datum.color"),
      fontSize: expr(`datum.size || ${FONT_SIZE}`),
      fontWeight: expr("datum.bold ? 'bold' : null"),
      align: expr("datum.align || 'left'"),
    });
    return { width: WIDTH, height, layer: [...boxes, ...plots, ...shapes, ...labels, ...hotspots] };
  }
}

function layer(rows: readonly object[], mark: Spec, encoding: Spec = {}): Spec[] {
  if (rows.length === 0) return [];
  const position = { x: at("datum.x"), y: at("datum.y") };
  return [{ data: inline(rows), mark: { ...mark, aria: false }, encoding: { ...position, ...encoding, ...TOOLTIP } }];
}

/** The encoding that shows a datum's `tip`. */
export const TOOLTIP = { tooltip: at("datum.tip") };

/** The lines above a figure. The first is its finding. */
export function titleSection(title: string, notes: readonly string[]): Spec {
  const drawing = new Drawing();
  const limit = WIDTH + GUTTER;
  const titleLines = wrap(title, limit, 14 * BOLD_WIDENING).map((text) => ({ text, size: 14, bold: true }));
  const noteLines = notes.flatMap((note) => wrap(note, limit, 12)).map((text) => ({ text, size: 12, color: "muted" }));
  let y = 0;
  for (const line of [...titleLines, ...noteLines]) {
    drawing.label({ ...line, x: -GUTTER, y: y + 8, limit });
    y += line.size + 5;
  }
  return drawing.section(y - 2);
}

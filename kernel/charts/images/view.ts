// Runs Vega in the kernel, for a chart's images. It is loaded with the first chart, since it takes a while.

import * as vega from "vega";
import type { TopLevelSpec } from "vega-lite";
import { measureText, newCanvas } from "./canvas.js";
import { checkFields } from "./fields.js";
import { type ChartFiles, FolderLoader } from "./files.js";
import { encodePng } from "./png.js";
import { compile } from "./vega-lite.js";

/** Sharp on a screen of high density. */
const BEST_SCALE = 2;
const LEAST_SCALE = 0.6;
const MOST_PIXELS = 16_000_000;
const MOST_SIDE_PIXELS = 16_000;
/** Smaller than this, no text could be read. */
const USELESS_SCALE = 0.25;
const LEAST_SVG_BYTES_PER_MARK = 50;

interface TextItem {
  readonly limit?: number;
}

/** What Vega's types leave out. */
interface Internals {
  readonly textMetrics: object;
  font(item: TextItem, quoteFamily?: boolean): string;
}

interface SceneItem {
  readonly items?: readonly SceneItem[];
}

const { textMetrics, font } = vega as unknown as Internals;
// With no canvas of its own, Vega takes every character to be 0.8 em wide, and so cuts labels that fit.
Object.assign(textMetrics, {
  width: (item: TextItem, text: unknown) =>
    Math.min(measureText(String(text ?? ""), font(item)), item.limit || Infinity),
});

/** Lays a chart out. Vega may change `spec`. Close the result. */
export async function drawView(spec: TopLevelSpec, files: ChartFiles): Promise<ChartView> {
  const asGiven = structuredClone(spec);
  const loader = new FolderLoader(files);
  const logger = vega.logger(vega.None);
  const compiled = compile(spec, { logger, config: { aria: false } }).spec;
  const view = new vega.View(vega.parse(compiled), { renderer: "none", loader: loader.forVega(), logger });
  try {
    await view.runAsync();
    if (loader.failure) throw loader.failure;
    checkFields(asGiven, loader.texts);
    return new ChartView(view, loader.refused);
  } catch (error) {
    view.finalize();
    throw error;
  }
}

export class ChartView {
  readonly #width: number;
  readonly #height: number;
  readonly #items: SceneItem[];

  constructor(
    private readonly view: vega.View,
    private readonly unloaded: string | undefined,
  ) {
    // A view tells its whole size only to the renderers that it makes itself.
    const { _viewWidth, _viewHeight } = view as unknown as Record<string, number>;
    const { left = 0, right = 0, top = 0, bottom = 0 } = view.padding() as Record<string, number>;
    this.#width = Math.ceil(_viewWidth + left + right);
    this.#height = Math.ceil(_viewHeight + top + bottom);
    this.#items = [(view.scenegraph() as unknown as { root: SceneItem }).root];
    // The loop also visits what it adds.
    for (const { items = [] } of this.#items) for (const item of items) this.#items.push(item);
  }

  /** Why it can have no image, or null. */
  get obstacle(): string | null {
    if (this.unloaded) {
      return `the kernel reads only files under the notebook's folder, by relative paths, and not ${shown(this.unloaded)}`;
    }
    if (this.#items.some((item) => "marktype" in item && item.marktype === "image"))
      return "the kernel draws no image marks";
    return this.#largestScale >= USELESS_SCALE ? null : `it is ${this.#width} by ${this.#height} pixels`;
  }

  /** Null if it would be larger than `mostBytes`. */
  async svg(mostBytes: number): Promise<string | null> {
    if (this.#items.length * LEAST_SVG_BYTES_PER_MARK > mostBytes) return null;
    const svg = await this.view.toSVG();
    return svg.length <= mostBytes ? svg : null;
  }

  /** In base 64, as sharp as about `mostBytes` allow, with the width at which to show it. */
  async png(mostBytes: number): Promise<{ png: string; width: number }> {
    let scale = this.#largestScale;
    let png = await this.#encode(scale);
    while (png.length > mostBytes && scale > LEAST_SCALE) {
      // A chart's bytes grow about as its scale does. Whole and half steps keep its lines crisp.
      const fitting = (scale * mostBytes) / png.length;
      scale = fitting >= 1 ? Math.floor(2 * fitting) / 2 : scale > 1 ? 1 : Math.max(LEAST_SCALE, 0.95 * fitting);
      png = await this.#encode(scale);
    }
    return { png, width: this.#width };
  }

  close(): void {
    this.view.finalize();
  }

  get #largestScale(): number {
    const bySide = MOST_SIDE_PIXELS / Math.max(this.#width, this.#height);
    return Math.min(BEST_SCALE, bySide, Math.sqrt(MOST_PIXELS / (this.#width * this.#height)));
  }

  async #encode(scale: number): Promise<string> {
    const { canvas, context } = newCanvas(this.#width, this.#height, scale);
    await this.view.toCanvas(1, { externalContext: context });
    const { width, height } = canvas;
    const { data } = context.getImageData(0, 0, width, height);
    return (await encodePng(data, width, height)).toString("base64");
  }
}

/** A URL without its query, which may be long or hold a token. */
function shown(url: string): string {
  return url.split("?")[0].slice(0, 200);
}

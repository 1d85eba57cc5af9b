// A PNG with a palette. A chart has few colours, and this takes a third of the bytes of Skia's own full-colour PNG.

import { promisify } from "node:util";
import { crc32, deflate } from "node:zlib";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
/** Eight bits for each pixel, which index a palette, with the standard compression and no interlacing. */
const INDEXED_FORMAT = [8, 3, 0, 0, 0];
const MOST_COLORS = 256;
/** Colours are first sorted into shades, by the top five bits of each channel. */
const SHADES = 2 ** 15;
/** A shade that would gain less from an entry of its own does without. See `gainOf`. */
const LEAST_GAIN = 3000;

interface Shade {
  readonly id: number;
  readonly color: readonly number[];
  readonly pixels: number;
  /** The nearest colour of the palette so far, and the square of the distance to it. */
  entry: number;
  distance: number;
}

/** `rgba` is opaque, row by row. */
export async function encodePng(rgba: Uint8ClampedArray, width: number, height: number): Promise<Buffer> {
  const shades = shadesOf(rgba);
  const palette = choosePalette(shades);
  const entryOf = new Uint8Array(SHADES);
  for (const { id, entry } of shades) entryOf[id] = entry;

  // Each row starts with a zero, for no filter.
  const rows = new Uint8Array((width + 1) * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) rows[y * (width + 1) + 1 + x] = entryOf[shadeAt(rgba, 4 * (y * width + x))];
  }
  return Buffer.concat([
    SIGNATURE,
    chunk("IHDR", Buffer.concat([uint32(width), uint32(height), Buffer.from(INDEXED_FORMAT)])),
    chunk("PLTE", Buffer.from(palette.flat())),
    chunk("IDAT", await promisify(deflate)(rows)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

function shadeAt(rgba: Uint8ClampedArray, at: number): number {
  return ((rgba[at] >> 3) << 10) | ((rgba[at + 1] >> 3) << 5) | (rgba[at + 2] >> 3);
}

/** The shades in use, each with the mean of its pixels. */
function shadesOf(rgba: Uint8ClampedArray): Shade[] {
  const totals = new Float64Array(4 * SHADES);
  for (let at = 0; at < rgba.length; at += 4) {
    const slot = 4 * shadeAt(rgba, at);
    totals[slot] += rgba[at];
    totals[slot + 1] += rgba[at + 1];
    totals[slot + 2] += rgba[at + 2];
    totals[slot + 3]++;
  }
  const shades: Shade[] = [];
  for (let id = 0; id < SHADES; id++) {
    const pixels = totals[4 * id + 3];
    if (pixels === 0) continue;
    const color = [0, 1, 2].map((channel) => Math.round(totals[4 * id + channel] / pixels));
    shades.push({ id, color, pixels, entry: 0, distance: 3 * 256 ** 2 });
  }
  return shades;
}

/** Again and again adds the shade that gains most, and moves to it the shades that it suits best. */
function choosePalette(shades: readonly Shade[]): (readonly number[])[] {
  const palette: (readonly number[])[] = [];
  while (palette.length < MOST_COLORS) {
    const best = shades.reduce((a, b) => (gainOf(b) > gainOf(a) ? b : a));
    if (gainOf(best) < LEAST_GAIN) break;
    const [red, green, blue] = best.color;
    for (const shade of shades) {
      const distance = (shade.color[0] - red) ** 2 + (shade.color[1] - green) ** 2 + (shade.color[2] - blue) ** 2;
      if (distance < shade.distance) Object.assign(shade, { distance, entry: palette.length });
    }
    palette.push(best.color);
  }
  return palette;
}

/** By the root of the area, so that one small mark of another hue counts for more than the soft edges of text. */
function gainOf({ pixels, distance }: Shade): number {
  return Math.sqrt(pixels) * distance;
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

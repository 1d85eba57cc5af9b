// A canvas whose text looks the same on every machine, one with no fonts included.

import { fileURLToPath } from "node:url";
import { type Canvas, createCanvas, GlobalFonts, type SKRSContext2D } from "@napi-rs/canvas";

// Arimo has the widths of Helvetica and Arial. Each weight is a family, since Skia takes the last face under a name.
const REGULAR = register("400Regular");
const BOLD = register("700Bold");

/** Vega writes a font as its style and weight, its size in pixels, and its families. */
const FONT = /^(.*?)([\d.]+px) (.*)$/s;
const SANS_SERIF = /^(sans-serif|helvetica|arial)\b/i;

const ruler = createCanvas(1, 1).getContext("2d");

function register(face: string): string {
  const family = `Kindling ${face}`;
  GlobalFonts.registerFromPath(
    fileURLToPath(import.meta.resolve(`@expo-google-fonts/arimo/${face}/Arimo_${face}.ttf`)),
    family,
  );
  return `"${family}"`;
}

/** Our font stands in for the usual ones, and behind any other. Skia finds a missing character in the machine's own. */
function withOwnFont(font: string): string {
  const [, style = "", size = "11px", families = ""] = FONT.exec(font) ?? [];
  const own = /\b(bold|bolder|[6-9]00)\b/.test(style) ? BOLD : REGULAR;
  return `${style}${size} ${SANS_SERIF.test(families) ? own : `${families}, ${own}`}`;
}

export function measureText(text: string, font: string): number {
  ruler.font = withOwnFont(font);
  return ruler.measureText(drawable(text)).width;
}

/** A white canvas of `scale` pixels for each unit of its width and height. */
export function newCanvas(width: number, height: number, scale: number): { canvas: Canvas; context: SKRSContext2D } {
  const canvas = createCanvas(Math.max(1, Math.round(width * scale)), Math.max(1, Math.round(height * scale)));
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(scale, scale);
  const skia = Object.getPrototypeOf(context) as SKRSContext2D;
  Object.defineProperty(context, "font", { set: (font) => Reflect.set(skia, "font", withOwnFont(font), context) });
  for (const method of ["fillText", "strokeText"] as const) {
    context[method] = (text, x, y) => skia[method].call(context, drawable(text), x, y);
  }
  return { canvas, context };
}

/** A browser draws a control character as a space, and Skia refuses a NUL. */
function drawable(text: string): string {
  return String(text).replace(/\p{Cc}/gu, " ");
}

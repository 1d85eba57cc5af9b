// What all charts share: width, colours and the frame around their sections.

/** A part of a Vega-Lite spec. */
export type Spec = Record<string, unknown>;

/**
 * Plots run from 0 to `WIDTH`, and the labels of their rows stand in the gutter to the left of 0. With its padding and
 * Vega's menu, a chart then fits the 560 pixels of output that a 1,000-pixel JupyterLab has beside its file browser.
 */
export const WIDTH = 390;
export const GUTTER = 120;

/** An SVG can shrink to fit its pane. The editor action would post the user's names and data to a public site. */
export const SHOWN_AS_SVG = {
  embedOptions: { renderer: "svg", actions: { source: false, compiled: false, editor: false } },
};

/** Hues that stay apart under the common kinds of colour blindness, after Okabe and Ito. */
export const COLORS = {
  memory: "#1f77c8",
  disk: "#8fd0f5",
  evicted: "#e2650f",
  refused: "#f2cf4a",
} as const;

/** For RDDs and stages, after Paul Tol's muted scheme. It avoids the blue and orange that stand for states. */
const SERIES = ["#44aa99", "#8f6bc7", "#d9bf62", "#cc6677", "#3d8b4a", "#9bb7d4", "#a8558f"];

export const SERIES_COUNT = SERIES.length;

export function seriesColor(index: number): string {
  return SERIES[index % SERIES.length];
}

const TONES = {
  light: {
    ink: "#1f2328",
    muted: "#656d76",
    line: "#c4cad1",
    track: "#e6e9ed",
    panel: "#f5f7f9",
    card: "#ffffff",
    tint: "#e1effc",
    accent: "#1563ad",
    warning: "#b84a00",
  },
  dark: {
    ink: "#f0f2f4",
    muted: "#b0b7bf",
    line: "#6b727a",
    track: "#4c5055",
    panel: "#3c3e41",
    card: "#2a2b2d",
    tint: "#1d3f60",
    accent: "#8cc4f7",
    warning: "#ffa563",
  },
};

/** A colour that follows the theme, or a fixed one. */
export type Color = keyof typeof TONES.light | (string & {});

/** Resolves the `Color` in a field of the datum. */
export function colorOf(field: string): Spec {
  return { expr: `tones[datum.${field}] || datum.${field}` };
}

export function tone(name: keyof typeof TONES.light): Spec {
  return { expr: `tones.${name}` };
}

/** Rows as one string: a notebook file indents every field of an array, and sorts the lines of a tooltip. */
export function inline(rows: readonly object[]): Spec {
  const json = JSON.stringify(rows, (_key, value) => (typeof value === "number" ? +value.toFixed(3) : value));
  return { values: json, format: { type: "json" } };
}

/** Stacks sections into one chart. `description` is what a screen reader says for it. */
export function figure(description: string, sections: readonly Spec[]): Spec {
  return {
    $schema: "https://vega.github.io/schema/vega-lite/v5.json",
    description,
    usermeta: SHOWN_AS_SVG,
    // The viewer's theme sets the background, and every other tone follows from it.
    params: [
      {
        name: "tones",
        expr: `luminance(background) < 0.5 ? ${JSON.stringify(TONES.dark)} : ${JSON.stringify(TONES.light)}`,
      },
    ],
    padding: 5,
    spacing: 20,
    vconcat: sections,
    config: {
      font: "Helvetica, Arial, sans-serif",
      view: { stroke: null },
      axis: {
        domainColor: tone("line"),
        tickColor: tone("line"),
        gridColor: tone("track"),
        labelColor: tone("muted"),
        titleColor: tone("muted"),
        titleFontWeight: "normal",
        titleFontSize: 10,
      },
    },
  };
}

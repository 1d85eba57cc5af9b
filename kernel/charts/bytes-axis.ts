import type { Spec } from "./figure.js";

/** An encoding of the field `bytes`, with ticks at round numbers of the binary unit that suits `top`. */
export function bytesAxis(top: number, axis: Spec = {}): Spec {
  const power = Math.min(4, Math.floor(Math.log(top) / Math.log(1024)));
  const unit = 1024 ** power;
  const decade = 10 ** Math.floor(Math.log10(top / unit / 5));
  const step = ([1, 2, 5].find((factor) => factor * decade * 5 >= top / unit) ?? 10) * decade * unit;
  const values = Array.from({ length: Math.floor(top / step) + 1 }, (_, tick) => tick * step);
  const labelExpr = `format(datum.value / ${unit}, '~r') + ' ${["B", "KB", "MB", "GB", "TB"][power]}'`;
  return {
    field: "bytes",
    type: "quantitative",
    stack: null,
    scale: { domain: [0, top], nice: false },
    axis: { title: null, values, labelExpr, grid: false, domain: false, ...axis },
  };
}

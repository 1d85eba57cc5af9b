// Vega-Lite gives every Set a `toJSON` method as it loads, and needs that to compile. Cells must not see it: it would
// change what `JSON.stringify` gives, and on the driver alone.

import { createRequire } from "node:module";
import type * as VegaLite from "vega-lite";

const require = createRequire(import.meta.url);
const sets = Set.prototype as { toJSON?: unknown };

const { vegaLite, toJSON } = restoringSets(() => ({
  vegaLite: require("vega-lite") as typeof VegaLite,
  toJSON: sets.toJSON,
}));
// A cell that imports Vega-Lite itself gets another copy, which sets the method for its own use.
delete require.cache[require.resolve("vega-lite")];

export const compile: typeof VegaLite.compile = (spec, options) =>
  restoringSets(() => {
    sets.toJSON = toJSON;
    return vegaLite.compile(spec, options);
  });

function restoringSets<T>(body: () => T): T {
  const before = sets.toJSON;
  try {
    return body();
  } finally {
    if (before) sets.toJSON = before;
    else delete sets.toJSON;
  }
}

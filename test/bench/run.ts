// The benchmark. Usage: npm run bench [-- SECTION...]
// It needs Linux, Java, and a python3 with pyspark, scikit-learn and tpchgen-cli. Run it on an idle machine.

import { availableParallelism, cpus } from "node:os";
import { advice, events, levels, partialCache } from "./cache.js";
import { cluster, kmeansLibrary, scale, workloads } from "./compare.js";
import { crossing } from "./crossing.js";
import { cells, launch } from "./kernel.js";
import { sql } from "./sql.js";

const SECTIONS = {
  workloads,
  kmeansLibrary,
  launch,
  cells,
  levels,
  partialCache,
  advice,
  events,
  scale,
  cluster,
  sql,
  crossing,
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !(name in SECTIONS));
if (unknown) throw new Error(`There is no section ${unknown}. The sections are ${Object.keys(SECTIONS).join(", ")}.`);

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const [name, section] of Object.entries(SECTIONS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  console.log(`\n## ${name}\n`);
  await section();
}

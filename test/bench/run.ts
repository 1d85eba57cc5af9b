// The benchmark. Usage: npm run bench [-- SECTION[:CHOICE,...]...]
// Choices narrow a section that takes them, as in wide:cell,scala,readCsv.
// It needs Linux, Java, and a python3 with pyspark, scikit-learn and tpchgen-cli. Run it on an idle machine.

import { availableParallelism, cpus } from "node:os";
import { advice, events, levels, partialCache } from "./cache.js";
import { cluster, scale, workloads } from "./compare.js";
import { crossing } from "./crossing.js";
import { cells, launch } from "./kernel.js";
import { learning } from "./learning.js";
import { sessions } from "./sessions/section.js";
import { sql } from "./sql.js";
import { wide } from "./wide/section.js";

const SECTIONS: Record<string, (choices: string[]) => Promise<void>> = {
  workloads,
  wide,
  sessions,
  learning,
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

const asked = new Map(
  process.argv.slice(2).map((argument) => {
    const [name, ...choices] = argument.split(/[:,]/);
    return [name, choices];
  }),
);
const unknown = [...asked.keys()].find((name) => !(name in SECTIONS));
if (unknown) throw new Error(`There is no section ${unknown}. The sections are ${Object.keys(SECTIONS).join(", ")}.`);

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const [name, section] of Object.entries(SECTIONS)) {
  if (asked.size > 0 && !asked.has(name)) continue;
  console.log(`\n## ${name}\n`);
  await section(asked.get(name) ?? []);
}

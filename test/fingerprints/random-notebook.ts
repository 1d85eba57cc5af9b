// A notebook with many knobs. Each knob has few positions, so that random edits often come back to earlier work.

import { write } from "./support.js";

type Random = () => number;

/** Steps from pairs of a key and a Row to the same. */
const ROW_STEPS = [
  "rows",
  "rows.filter(([, row]) => row.score() % options.modulus !== 0)",
  "rows.mapValues((row) => new Row(bend(row.n)))",
  "rows.reduceByKey((a, b) => new Row(a.n + b.score()), parts)",
  "rows.foldByKey(new Row(k), (a, b) => new Row(Math.max(a.n, b.n)))",
  "rows.sortBy(([key, row]) => [row.score(), key], ascending, 2)",
  "rows.partitionBy({ numPartitions: 2, getPartition: (key) => (key.charCodeAt(0) + k) % 2 })",
  "rows.sample(false, 0.7, seed)",
  'rows.union(sc.parallelize([["z", new Row(k)]], 1))',
  "rows.filter(([, row]) => row instanceof Row && !skipped.has(row.n % 7))",
];

/** Steps from those to pairs of a key and a number. The last four read what no fingerprint covers. */
const VALUE_STEPS = [
  "shaped.mapValues((row) => row.score() * k)",
  "shaped.mapValues((row) => scale(row.n))",
  "shaped.mapValues((row) => new Box(row.n)).partitionBy(2).mapValues((box) => box.area())",
  "shaped.mapValues((row) => table.value[row.n % 3] + weight(row.n))",
  "shaped.mapValues((row) => _.sum(_.range(row.n % 5)) + tools.versioned(row.n))",
  "shaped.mapValues((row) => new Date(row.n * 1e7).getHours())",
  "shaped.zipWithIndex().map(([[key, row], i]) => [key, row.n * i])",
  "shaped.mapValues((row) => row.n + tools.readSide())",
  "shaped.mapValues((row) => row.n + tools.readMode())",
  "shaped.mapValues((row) => row.withSide())",
  "shaped.groupBy(([, row]) => 'g' + ((row.n + tools.readSide()) % 3), 2).mapValues((group) => [...group].length)",
];
const FIRST_IMPURE_STEP = 7;

const TOTAL_STEPS = [
  "values.reduceByKey((a, b) => a + b, 2)",
  "values.reduceByKey((a, b) => Math.max(a, b), 2)",
  "values.groupByKey(2).mapValues((group) => _.max([...group]) + k)",
  "values.groupByKey(2).mapValues((group) => [...group].length)",
  "values.join(values.reduceByKey((a, b) => a + b, 2), 2).mapValues(([a, b]) => b - a)",
  "values.distinct(2).sortByKey(ascending, 2)",
];

const FRAMES = [
  'spark.read.option("header", true).option("inferSchema", true).csv("data.csv")',
  'spark.read.option("header", true).option("inferSchema", true).csv("data.csv").where("n > " + k)',
  'values.map(([key, n]) => ({ key, n })).toDF("key STRING, n BIGINT")',
  'spark.createDataFrame([{ key: "a", n: k }, { key: "b", n: options.modulus }])',
];

const SUMMARIES = [
  'frame.groupBy("key").agg(F.sum("n").alias("n"))',
  'frame.select("key", F.udf((n) => bend(n) + k, "double")("n").alias("n"))',
  'frame.select("key", F.udf((n) => n + tools.readSide(), "double")("n").alias("n"))',
];

/** Each gives an answer that any kernel must agree on. */
const QUESTIONS = [
  "(await rows.collect()).map(([key, row]) => [key, row instanceof Row, row.score()])",
  "(await shaped.glom().collect()).map((part) => part.map(([key, row]) => [key, row instanceof Row, row.n]))",
  "await values.take(5)",
  "await values.values().fold(0, (a, b) => a + b * (k > 1 ? 1 : -1))",
  "await totals.glom().collect()",
  "[await totals.count(), await totals.lookup('a')]",
  "await totals.map(([key, n]) => key + (n + k)).collect()",
  // Effects happen each time, and what is random or counted is never given twice.
  "await (async (sum) => { for (const i of [1, 2, 3]) await values.map(() => sum.add(1)).count(); return sum.value; })(sc.accumulator())",
  "await (async (ids) => _.uniq([...(await ids.collect()), ...(await ids.collect())]).length)(rows.map(() => _.uniqueId()))",
  "await (async (draw) => (await draw()) === (await draw()))(() => rows.map(() => _.random(1, true)).sum())",
];
const FRAME_QUESTIONS = [
  'await summary.orderBy("key", "n").collect()',
  "await frame.count()",
  "await frame.rdd.map((row) => row.n * k).sum()",
];

const LEVELS = [null, null, "MEMORY_ONLY", "MEMORY_AND_DISK_SER", "DURABLE"];

/** For each knob: how many positions it has, and the first cell to run again after it is turned. */
const KNOBS = {
  inner: [2, "imports"],
  scale: [2, "imports"],
  box: [2, "imports"],
  weight: [2, "setup"],
  k: [3, "parameters"],
  modulus: [2, "parameters"],
  skipped: [2, "parameters"],
  table: [2, "parameters"],
  seed: [2, "parameters"],
  parts: [2, "parameters"],
  ascending: [2, "parameters"],
  zone: [2, "parameters"],
  mode: [3, "parameters"],
  method: [2, "classes"],
  field: [2, "classes"],
  helper: [2, "classes"],
  blankLines: [3, "classes"],
  data: [3, "rows"],
  side: [3, "rows"],
  source: [3, "rows"],
  slices: [2, "rows"],
  rowsLevel: [LEVELS.length, "rows"],
  rowStep: [ROW_STEPS.length, "shaped"],
  shapedLevel: [LEVELS.length, "shaped"],
  valueStep: [VALUE_STEPS.length, "values"],
  valuesLevel: [LEVELS.length, "values"],
  totalStep: [TOTAL_STEPS.length, "totals"],
  frame: [FRAMES.length, "frames"],
  summary: [SUMMARIES.length, "frames"],
  frameLevel: [LEVELS.length, "frames"],
} as const;

export type Knob = keyof typeof KNOBS;

export const CELLS = ["imports", "setup", "parameters", "classes", "rows", "shaped", "values", "totals", "frames"];

/** Edits to the steps come up more often than the rest, as they do for people. */
const EDITS = [...Object.keys(KNOBS), "rowStep", "valueStep", "valueStep", "totalStep", "side", "mode"] as Knob[];

export const pick = <T>(items: readonly T[], random: Random) => items[Math.floor(random() * items.length)];

export class RandomNotebook {
  readonly at = Object.fromEntries(Object.keys(KNOBS).map((knob) => [knob, 0])) as Record<Knob, number>;
  #version = 0;

  constructor(
    private readonly folder: string,
    private readonly random: Random,
  ) {
    for (const knob of ["inner", "scale", "box", "data", "side"] as const) this.#writeFile(knob);
    this.reinstall();
  }

  /** Turns a knob, and gives it with the place of the first cell that must be run again. */
  edit(): { knob: Knob; from: number } {
    const knob = pick(EDITS, this.random);
    const [positions, cell] = KNOBS[knob];
    this.at[knob] = (this.at[knob] + 1 + Math.floor(this.random() * (positions - 1))) % positions;
    this.#writeFile(knob);
    return { knob, from: CELLS.indexOf(cell) };
  }

  /** Installs the package's other version, which takes a restart. */
  reinstall() {
    this.#version = 1 - this.#version;
    write(this.folder, {
      "node_modules/tools/package.json": JSON.stringify({ name: "tools", version: `1.0.${this.#version}` }),
      "node_modules/tools/index.js": `exports.versioned = (n) => n * ${this.#version + 2};
        exports.readSide = () => Number(require("fs").readFileSync(${JSON.stringify(`${this.folder}/side.txt`)}));
        exports.readMode = () => Number(process.env.NOTEBOOK_MODE);`,
    });
  }

  questions(withFrames: boolean) {
    const asked = [pick(QUESTIONS, this.random), pick(QUESTIONS.slice(0, 7), this.random)];
    return withFrames ? [...asked, pick(FRAME_QUESTIONS, this.random)] : asked;
  }

  /** The code of each cell. The reference persists nothing, and leaves out the loop that makes work worth keeping. */
  cells(isReference: boolean): string[] {
    const { at } = this;
    const persisted = (position: number, isPure = true) => {
      const level = LEVELS[position];
      return isReference || !level || (level === "DURABLE" && !isPure) ? "" : `.persist(StorageLevel.${level})`;
    };
    const isPure = at.valueStep < FIRST_IMPURE_STEP;
    const source = [
      `sc.csv("data.csv").repartition(${at.slices + 1}).map(({ key, n }) => [key, n])`,
      `sc.textFile("data.csv", ${at.slices + 1}).map((line) => line.split(",")).filter(([key]) => key !== "key")`,
      `sc.parallelize(${JSON.stringify(this.#records())}, ${at.slices + 1})`,
    ][at.source];
    return [
      'import _ from "lodash"; import tools from "tools"; import { scale } from "./scale"; import { Box } from "./box";',
      `%%everywhere\nconst weight = (n) => n % ${at.weight + 2};`,
      `const k = ${at.k + 1}, options = { modulus: ${at.modulus + 3} }, skipped = new Set([${at.skipped}]);
       const table = sc.broadcast([1, 2, ${at.table + 3}]), seed = ${at.seed}, parts = ${at.parts + 1};
       const ascending = ${at.ascending === 0};
       process.env.TZ = "${["UTC", "Asia/Tokyo"][at.zone]}"; process.env.NOTEBOOK_MODE = "${at.mode}";`,
      `${"\n".repeat(at.blankLines)}class Row {
         static bonus = ${at.field};
         constructor(n) { this.n = n; }
         score() { return this.n ${["+", "*"][at.method]} 2 + Row.bonus; }
         withSide() { return this.n + tools.readSide(); }
       }
       const bend = (n) => ${["n + 1", "(n * 3) % 11"][at.helper]};
       function slowly(n) { let x = n; for (let i = 0; i < ${isReference ? 0 : 4e5}; i++) x = (x * 31 + i) % 1009; return x < 0 ? 0 : n; }`,
      `const rows = ${source}.map(([key, n]) => [key, new Row(slowly(Number(n)))])${persisted(at.rowsLevel)};`,
      `const shaped = ${ROW_STEPS[at.rowStep]}${at.rowStep === 0 ? "" : persisted(at.shapedLevel)};`,
      `const values = ${VALUE_STEPS[at.valueStep]}${persisted(at.valuesLevel, isPure)};`,
      `const totals = ${TOTAL_STEPS[at.totalStep]};`,
      `const frame = ${FRAMES[at.frame]}${persisted(at.frameLevel, isPure)};\nconst summary = ${SUMMARIES[at.summary]};`,
    ];
  }

  /** All versions are of one size. */
  #records() {
    return Array.from({ length: 12 }, (_, i) => ["abc"[i % 3], 10 + ((i * 7 + this.at.data * 5) % 23)]);
  }

  #writeFile(knob: Knob) {
    const position = this.at[knob];
    const files: Partial<Record<Knob, Record<string, string>>> = {
      inner: { "inner.ts": `export const offset = ${position};` },
      scale: {
        "scale.ts": `import { offset } from "./inner"; export const scale = (n) => n * ${position + 2} + offset;`,
      },
      box: {
        "box.ts": `import { offset } from "./inner";
          export class Box { constructor(public n: number) {} area() { return this.n ** ${position + 1} + offset; } }`,
      },
      data: { "data.csv": `key,n\n${this.#records().join("\n")}\n` },
      side: { "side.txt": String(position) },
    };
    write(this.folder, files[knob] ?? {});
  }
}

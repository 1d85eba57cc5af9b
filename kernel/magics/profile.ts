import { siteOf } from "../../engine/host.js";
import { DataFrame, RDD, SparkSession } from "../../engine/index.js";
import { type Magic, type MagicCall, UsageError } from "./magic.js";
import { didYouMean } from "./nearest.js";

export const profileMagic: Magic = {
  name: "%profile",
  usage: "%profile NAME",
  help:
    "Shows each column's type, nulls, distinct values, range, commonest values and histogram.\n" +
    "NAME is a variable that holds a DataFrame, an RDD, an array or a Map, or it is a table. Every figure is exact.",
  async run(call) {
    if (call.args.length !== 1) throw new UsageError(`Usage: ${profileMagic.usage}`);
    const data = dataNamed(call, call.args[0]);
    const [{ profileOf }, { profileBundle }] = await Promise.all([
      import("../profile/profile.js"),
      import("../profile/view.js"),
    ]);
    call.output.display(profileBundle(await profileOf(data, siteOf(`In[${call.cell}]`, 1, 0))));
  },
};

function hasRows(value: unknown): boolean {
  return [DataFrame, RDD, Array, Map, Set].some((type) => value instanceof type) || ArrayBuffer.isView(value);
}

function dataNamed({ variables }: MagicCall, name: string): unknown {
  if (hasRows(variables.get(name))) return variables.get(name);
  if (variables.has(name)) throw new UsageError(`${name} is not a DataFrame, an RDD, an array or a Map.`);
  const spark = SparkSession.builder.getOrCreate();
  const tables = spark.catalog.listTables().map((table) => table.name);
  if (tables.includes(name.toLowerCase())) return spark.table(`\`${name.replaceAll("`", "``")}\``);
  const known = [...variables].flatMap(([variable, value]) => (hasRows(value) ? variable : []));
  throw new UsageError(`There is no variable or table called ${name}.${didYouMean(name, [...known, ...tables])}`);
}

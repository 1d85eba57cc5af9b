import { displayChart } from "../charts/bundle.js";
import { storageChart } from "../charts/storage/chart.js";
import { storageTable, storageText } from "../charts/storage/text.js";
import { storageView } from "../charts/storage/view.js";
import { whatIfChart, whatIfText } from "../charts/storage/what-if.js";
import { sparkUiBundle } from "../charts/table.js";
import { showDurable } from "./durable.js";
import { type Magic, type MagicCall, UsageError } from "./magic.js";
import { cacheNamed } from "./rdd-named.js";

const MB = 2 ** 20;
/** Spark refuses a smaller executor, and so does Kindling. */
const LEAST_EXECUTOR_BYTES = 450 * MB;

export const storageMagic: Magic = {
  name: "%storage",
  usage: "%storage [NAME | --what-if | --durable]",
  help: `Shows what is cached, what was evicted and why, and what that saved or cost.
  NAME       narrows the chart to one cache: a variable, an RDD's setName or a cached table
  --what-if  replays the session, and charts the time lost to recomputing against memory
  --durable  lists what StorageLevel.DURABLE keeps across restarts`,

  async run(call) {
    const { args, driver, output } = call;
    if (args.join(" ") === "--durable") return showDurable(call);
    if (args.join(" ") === "--what-if") return showWhatIf(call);
    if (args.length > 1 || args[0]?.startsWith("--")) throw new UsageError(`Usage: ${this.usage}`);
    const [name] = args;
    const view = storageView(driver.store.storage(), name === undefined ? null : cacheNamed(call, name));
    if (view.caches.length === 0) {
      const state = name === undefined ? "Nothing is persisted yet." : `${name} is not persisted.`;
      const next = `Call cache() on ${name === undefined ? "an RDD or a DataFrame" : "it"}, run an action such as count(), then run %storage again.`;
      output.display({ "text/plain": `${state} ${next}` });
      return;
    }
    await displayChart(output, storageChart(view), storageText(view));
    output.display(storageTable(view));
    const link = sparkUiBundle(view.status.backend, "storage/");
    if (link) output.display(link);
  },
};

async function showWhatIf({ driver: { store, conf }, output }: MagicCall): Promise<void> {
  // Spark's own eviction cannot be replaced.
  const evictsByCost = conf.reusesWork && conf.isEmbedded;
  const replayed = await store.whatIf(evictsByCost);
  if (!replayed) {
    output.display({ "text/plain": "There is nothing to replay: no task of these executors has used a cache." });
    return;
  }
  const withMore = conf.with({ "spark.executor.memory": `${Math.ceil(conf.executorMemory / MB) + 1024}m` });
  const fraction = (withMore.poolBytes - conf.poolBytes) / (withMore.executorMemory - conf.executorMemory);
  const settingFor = (poolBytes: number): string | null => {
    const bytes = conf.executorMemory + (poolBytes - conf.poolBytes) / fraction;
    return conf.isEmbedded && bytes >= LEAST_EXECUTOR_BYTES ? `${Math.ceil(bytes / MB)}m` : null;
  };
  const view = { ...replayed, evictsByCost, settingFor };
  await displayChart(output, whatIfChart(view), whatIfText(view));
}

import { displayChart } from "../charts/bundle.js";
import { storageChart } from "../charts/storage/chart.js";
import { storageTable, storageText } from "../charts/storage/text.js";
import { storageView } from "../charts/storage/view.js";
import { sparkUiBundle } from "../charts/table.js";
import { type Magic, UsageError } from "./magic.js";
import { cacheNamed } from "./rdd-named.js";

export const storageMagic: Magic = {
  name: "%storage",
  usage: "%storage [NAME]",
  help: `Shows what is cached, what was evicted and why, and what that saved or cost.
NAME is a variable, an RDD's setName or a cached table, and narrows the chart to that cache.`,

  async run(call) {
    const { args, driver, output } = call;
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

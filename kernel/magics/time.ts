import { formatCount, formatDuration } from "../../engine/host.js";
import type { MimeBundle } from "../protocol/language.js";
import { type Magic, type MagicCall, UsageError } from "./magic.js";

async function time({ args, body, driver, output, evaluateBody }: MagicCall): Promise<MimeBundle | undefined> {
  if (args.length > 0 || !body.trim()) {
    throw new UsageError("Put the code to time after %time on its line, or on the lines below %%time.");
  }
  let jobs = 0;
  let tasks = 0;
  const unsubscribe = driver.subscribe(({ type }) => {
    if (type === "jobStarted") jobs++;
    if (type === "taskEnded") tasks++;
  });
  const start = performance.now();
  const value = await evaluateBody().finally(unsubscribe);
  const work = jobs > 0 ? ` (${formatCount(jobs, "job")}, ${formatCount(tasks, "task")})` : "";
  output.stream("stdout", `Wall time: ${formatDuration(performance.now() - start)}${work}\n`);
  return value;
}

export const timeLineMagic: Magic = {
  name: "%time",
  usage: "%time CODE",
  help: "Runs the rest of the line and says how long it took.\nA promise is awaited, and declared names are kept.",
  run: time,
};

export const timeCellMagic: Magic = {
  name: "%%time",
  usage: "%%time",
  help: "Runs the rest of the cell and says how long it took.\nThe time to check and compile it is left out.",
  run: time,
};

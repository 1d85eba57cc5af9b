import { type Magic, UsageError } from "./magic.js";

export const everywhereMagic: Magic = {
  name: "%%everywhere",
  usage: "%%everywhere",
  help:
    "Runs the rest of the cell on the driver and on every executor, later ones too.\n" +
    "Use it to configure a package, and to declare what cannot be copied, such as a schema or a formatter.\n" +
    "Tasks use their executor's own values for the names that it declares.",
  run({ args, evaluateEverywhere }) {
    if (args.length > 0) throw new UsageError("Put the code on the lines below %%everywhere.");
    return evaluateEverywhere();
  },
};

import { configMagic } from "./config.js";
import { dagMagic } from "./dag.js";
import { everywhereMagic } from "./everywhere.js";
import { explainCellMagic, explainLineMagic } from "./explain.js";
import { type Magic, UsageError } from "./magic.js";
import { didYouMean } from "./nearest.js";
import { profileMagic } from "./profile.js";
import { npmMagic, shellMagic } from "./shell.js";
import { sqlMagic } from "./sql.js";
import { storageMagic } from "./storage.js";
import { timeCellMagic, timeLineMagic } from "./time.js";
import { unpersistMagic } from "./unpersist.js";

const helpMagic: Magic = {
  name: "%help",
  usage: "%help [MAGIC]",
  help: "Lists the magics, or explains one.",
  run({ args, output }) {
    if (args.length > 1) throw new UsageError(`Usage: ${helpMagic.usage}`);
    output.display({ "text/plain": args.length === 0 ? overview() : helpOn(args[0]) });
  },
};

export const MAGICS: readonly Magic[] = [
  sqlMagic,
  profileMagic,
  storageMagic,
  dagMagic,
  explainCellMagic,
  explainLineMagic,
  unpersistMagic,
  configMagic,
  everywhereMagic,
  timeLineMagic,
  timeCellMagic,
  npmMagic,
  shellMagic,
  helpMagic,
];

const NAMES = MAGICS.map(({ name }) => name);

export function isMagic(name: string): boolean {
  return NAMES.includes(name);
}

export function findMagic(name: string): Magic {
  const magic = MAGICS.find((candidate) => candidate.name === name);
  if (!magic) throw new UsageError(`There is no magic ${name}.${didYouMean(name, NAMES)} %help lists them all.`);
  return magic;
}

export function describeMagic({ usage, help }: Magic): string {
  return `${usage}\n\n${help}`;
}

function overview(): string {
  const width = Math.max(...MAGICS.map(({ usage }) => usage.length));
  const lines = MAGICS.map(({ usage, help }) => `${usage.padEnd(width)}  ${help.split("\n")[0]}`);
  return [
    ...lines,
    "",
    "%help MAGIC says more. In a cell, sc is the SparkContext, spark the SparkSession, and Shift+Tab explains a name.",
  ].join("\n");
}

/** Without its percent signs, a name stands for both the line magic and the cell magic. */
function helpOn(topic: string): string {
  const names = /^[%!]/.test(topic) ? [topic] : [`%${topic}`, `%%${topic}`];
  const known = names.filter(isMagic);
  return (known.length > 0 ? known : [names[0]]).map((name) => describeMagic(findMagic(name))).join("\n\n");
}

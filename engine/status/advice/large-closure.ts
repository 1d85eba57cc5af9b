import { formatBytes, formatCount, formatSite } from "../format.js";
import { type Finding, groups, type History, last, TRIVIAL_BYTES } from "./rule.js";

/** A function captured a large value, which is copied for every transformation that uses it. */
export function largeClosure({ rdds }: History): Finding[] {
  const large = rdds.filter(({ created }) => created.closureBytes >= TRIVIAL_BYTES);
  return groups(large, ({ origin }) => origin.key).map((records) => {
    const record = last(records);
    const { operator, site, closureBytes, largestCapture } = record.created;
    const value = largestCapture?.path ?? "value";
    const most = largestCapture ? `, of which \`${value}\` is ${formatBytes(largestCapture.bytes)}` : "";
    const copies = records.length > 1 ? ` It was copied ${formatCount(records.length, "time")}.` : "";
    return {
      record,
      site,
      evidence: `The function given to ${operator} captures ${formatBytes(closureBytes)}${most}.${copies}`,
      change:
        `Call \`const shared = sc.broadcast(${value})\` once, before ${formatSite(site)}, ` +
        "and read `shared.value` in the function.",
      cells: [site.cell, record.lastCell],
    };
  });
}

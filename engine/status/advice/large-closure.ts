import { originKey } from "../../cache/costs/rdd-costs.js";
import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatBytes, formatCount } from "../../util/format.js";
import { type Finding, type HistoryView, TRIVIAL_BYTES } from "./rule.js";

/** A function captured a large value, which is copied for every transformation or action that uses it. */
export function largeClosure({ rdds, jobs }: HistoryView): Finding[] {
  const calls = [
    ...rdds.map((record) => ({ record, operator: record.created.operator, call: record.created })),
    ...jobs.map(({ target, started }) => ({ record: target, operator: started.action, call: started })),
  ];
  const large = calls.filter(({ call }) => (call.closureBytes ?? 0) >= TRIVIAL_BYTES);
  return groups(large, ({ operator, call }) => originKey(operator, call.site)).map((group) => {
    const { record, operator, call } = last(group);
    const { site, closureBytes = null, largestCapture } = call;
    const value = largestCapture?.path ?? "value";
    const most = largestCapture ? `, of which \`${value}\` is ${formatBytes(largestCapture.bytes)}` : "";
    const copies = group.length > 1 ? ` It was copied ${formatCount(group.length, "time")}.` : "";
    return {
      rdd: record.id,
      site,
      evidence: `The function given to ${operator} captures ${formatBytes(closureBytes)}${most}.${copies}`,
      change:
        `Call \`const shared = sc.broadcast(${value})\` once, before ${formatSite(site)}, ` +
        "and read `shared.value` in the function.",
      cells: [site.cell, record.lastCell],
    };
  });
}

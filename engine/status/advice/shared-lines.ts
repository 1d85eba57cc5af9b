// A line in a helper function serves all its callers. Advice that is right for one must not break the others.

import { originKey } from "../../cache/costs/rdd-costs.js";
import { formatSite } from "../../closure/call-site.js";
import type { CallSite } from "../../closure/closure.js";
import type { RddLog } from "../history/rdd-log.js";
import type { RddRecord } from "../history/rdd-record.js";
import type { Finding } from "./rule.js";

/** The finding with its change moved to the caller, if its line also serves an RDD that the change is not right for. */
export function sparingOtherCallers(lineage: RddLog, finding: Finding): Finding {
  const { only } = finding;
  if (!only) return finding;
  const line = only.line ?? finding.site;
  const record = lineage.get(finding.rdd);
  const other = otherServedBy(lineage, line, record, new Set(only.rdds.map(({ id }) => id)));
  if (!other) return finding;
  const variable = record.variable ?? record.firstVariable;
  const alsoServes = `${formatSite(line)} also serves ${lineage.name(other) ?? "another caller"}`;
  if (variable !== null && only.atCaller) {
    const change = `${only.atCaller(variable)} Leave the helper as it is, since ${alsoServes}.`;
    return { ...finding, change, site: lineage.bindingSite(record) ?? finding.site };
  }
  const change = `${finding.change} Do so in a copy of the helper, for ${variable ?? "this caller"} alone, since ${alsoServes}.`;
  return { ...finding, change };
}

function otherServedBy(lineage: RddLog, line: CallSite, own: RddRecord, covered: Set<number>): RddRecord | undefined {
  const key = originKey("", line);
  const isAt = (site: CallSite | undefined): boolean => site?.line === line.line && originKey("", site) === key;
  const others = [...lineage.records.values()].filter(({ id, created, costs, firstVariable }) => {
    // What a cell made before it was run again is no other caller's.
    const isEarlierRun = firstVariable !== null && firstVariable === own.firstVariable;
    return (
      (isAt(created.site) || isAt(costs.usersCache?.site)) && !covered.has(id) && !created.internal && !isEarlierRun
    );
  });
  if (covered.size === 1 || others.length === 0) return others.at(-1);
  // Nor are the iterations of a loop that the evidence happens to leave out.
  const upstream = lineage.ancestry(own);
  return others.findLast((other) => !upstream.has(other) && !lineage.ancestry(other).has(own));
}

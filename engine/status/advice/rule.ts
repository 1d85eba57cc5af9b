import type { BlockLedger } from "../history/block-ledger.js";
import type { CellLog } from "../history/cells.js";
import type { JobLog } from "../history/job-log.js";
import type { Lineage } from "../history/lineage.js";
import type { Advice } from "../snapshot.js";

export interface History {
  readonly cells: CellLog;
  readonly lineage: Lineage;
  readonly jobs: JobLog;
  readonly blocks: BlockLedger;
}

export type Rule = (history: History) => Advice[];

import type { BlockRef } from "../../plan/events.js";
import type { EventOf, FragmentReport } from "./messages.js";

/** One Spark task, as far as it has been heard of. Its reports may overtake the event of its start. */
export interface ReportedTask {
  start?: EventOf<"taskStarted">;
  readonly reports: FragmentReport[];
}

type Success = Extract<FragmentReport, { kind: "succeeded" }>;

function reportOf({ reports }: ReportedTask, { rdd, partition }: BlockRef): Success | undefined {
  return reports.findLast(
    (report): report is Success =>
      report.kind === "succeeded" && report.block?.rdd === rdd && report.block.partition === partition,
  );
}

/** What workers have reported of the tasks that Spark has not ended. */
export class TaskReports {
  private readonly tasks = new Map<number, ReportedTask>();

  of(task: number): ReportedTask {
    const reported = this.tasks.get(task) ?? { reports: [] };
    this.tasks.set(task, reported);
    return reported;
  }

  end(task: number): ReportedTask {
    const reported = this.of(task);
    this.tasks.delete(task);
    return reported;
  }

  /**
   * Takes from its task the accumulator updates of a block that was just stored, which count however that task ends.
   * They include those of its parents that did not fit.
   */
  claimUpdates(stored: BlockRef, executor: string): Uint8Array[] {
    const updates: Uint8Array[] = [];
    for (const task of this.tasks.values()) {
      const blocks = task.start?.executor === executor ? [stored] : [];
      for (const block of blocks) {
        const report = reportOf(task, block);
        if (!report || report.claimed) continue;
        report.claimed = true;
        updates.push(...report.accumulated);
        blocks.push(...report.reads);
      }
    }
    return updates;
  }

  /** For when no job runs. Forgets the reports that came after their task had ended. */
  sweep(): void {
    for (const [task, { start }] of this.tasks) if (!start) this.tasks.delete(task);
  }
}

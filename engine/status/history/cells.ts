import type { EventOf } from "../../plan/events.js";
import type { CellStatus } from "../snapshot.js";
import { CellSource } from "./cell-source.js";

const MAX_CELLS = 500;

interface CellRecord {
  readonly start: number;
  end: number | null;
  jobs: number;
  readonly source: CellSource;
}

/** The recent cells. */
export class CellLog {
  /** The cell that is running. */
  current: number | null = null;
  /** The latest cell that started a job. */
  lastWithJobs: number | null = null;
  private readonly cells = new Map<number, CellRecord>();

  start(cell: number, time: number): void {
    this.current = cell;
    // A silent request repeats the last count, and must not replace that cell.
    if (this.cells.has(cell)) return;
    this.cells.set(cell, { start: time, end: null, jobs: 0, source: new CellSource() });
    const [oldest] = this.cells.keys();
    if (this.cells.size > MAX_CELLS) this.cells.delete(oldest);
  }

  addCode({ cell, code, firstLine }: EventOf<"cellCompiled">): void {
    const record = this.cells.get(cell);
    if (record?.end === null) record.source.add(code, firstLine);
  }

  end(cell: number, time: number): void {
    if (this.current === cell) this.current = null;
    const record = this.cells.get(cell);
    if (record) record.end ??= time;
  }

  countJob(): void {
    const record = this.current === null ? undefined : this.cells.get(this.current);
    if (!record) return;
    record.jobs++;
    this.lastWithJobs = this.current;
  }

  source(cell: number | null): CellSource | undefined {
    return cell === null ? undefined : this.cells.get(cell)?.source;
  }

  view(): CellStatus[] {
    return Array.from(this.cells, ([cell, { start, end, jobs }]) => ({ cell, start, end, jobs }));
  }
}

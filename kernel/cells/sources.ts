const REMEMBERED_CELLS = 500;

/** The code of recent cells, by execution count. Counts change with each run, and repeat after a restart. */
export class CellSources {
  readonly #cells = new Map<number | null, { readonly code: string; readonly cellId: string | null }>();

  remember(count: number, code: string, cellId: string | null): void {
    this.#cells.set(count, { code, cellId });
    if (this.#cells.size > REMEMBERED_CELLS) this.#cells.delete(this.#cells.keys().next().value as number);
  }

  /** The front end's own id for the cell. */
  idOf(count: number | null): string | null {
    return this.#cells.get(count)?.cellId ?? null;
  }

  /** Lines count from 1. */
  line(count: number | null, line: number): string | null {
    return this.#cells.get(count)?.code.split(/\r\n?|\n/, line)[line - 1] ?? null;
  }
}

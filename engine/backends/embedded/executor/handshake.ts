// Shared memory between an executor's main thread and its watchdog. The watchdog stops a spinning task by
// terminating whatever JavaScript is running, which must never be code that is half way through changing the
// block store or writing a report. So each side claims the main thread first, and the other waits.

const CLAIM = 0;
const UNCLAIMED = 0;
const SHIELDED = 1;
const TERMINATING = 2;

/** Slots that hold the number of the last task to be started, cancelled and finished. */
const MARKS = { started: 1, cancelled: 2, finished: 3 } as const;
const MAIL = 4;

type Mark = keyof typeof MARKS;

export class Handshake {
  private readonly slots: Int32Array;
  private shielded = false;

  constructor(readonly memory = new SharedArrayBuffer(5 * Int32Array.BYTES_PER_ELEMENT)) {
    this.slots = new Int32Array(memory);
  }

  /** Runs `body` on the main thread, safe from termination. If one is under way, it waits to be hit first. */
  shield<Result>(body: () => Result): Result {
    if (this.shielded) return body();
    while (Atomics.compareExchange(this.slots, CLAIM, UNCLAIMED, SHIELDED) !== UNCLAIMED) {
      Atomics.wait(this.slots, CLAIM, TERMINATING, 1);
    }
    this.shielded = true;
    try {
      return body();
    } finally {
      this.shielded = false;
      Atomics.store(this.slots, CLAIM, UNCLAIMED);
    }
  }

  /** False while the main thread is shielded. */
  beginTermination(): boolean {
    return Atomics.compareExchange(this.slots, CLAIM, UNCLAIMED, TERMINATING) === UNCLAIMED;
  }

  endTermination(): void {
    Atomics.store(this.slots, CLAIM, UNCLAIMED);
  }

  mark(mark: Mark, task: number): void {
    Atomics.store(this.slots, MARKS[mark], task);
  }

  has(mark: Mark, task: number): boolean {
    return Atomics.load(this.slots, MARKS[mark]) >= task;
  }

  get idle(): boolean {
    return this.has("finished", Atomics.load(this.slots, MARKS.started));
  }

  get mailWaiting(): boolean {
    return Atomics.load(this.slots, MAIL) === 1;
  }

  flagMail(): void {
    Atomics.store(this.slots, MAIL, 1);
  }

  /** Whether mail was flagged since the last call. */
  takeMailFlag(): boolean {
    return Atomics.exchange(this.slots, MAIL, 0) === 1;
  }
}

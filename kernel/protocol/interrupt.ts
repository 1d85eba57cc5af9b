// An interrupt is first a request, which the main thread takes between callbacks. Only a thread that does
// not take it in time has its stack discarded, since that skips `finally` and could cut engine code short.

import { Session } from "node:inspector/promises";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 750;
/** A thread that spins again after one termination is running the user's timers. */
const REPEATED_PATIENCE_MS = 100;

const NONE = 0;
const ASKED = 1;
const TERMINATING = 2;

/** The socket thread's half of the handshake. */
export class Interrupter {
  #armed = false;
  #latest = 0;

  constructor(
    private readonly state: Int32Array,
    private readonly ask: () => void,
  ) {}

  /** Allows termination. Until then the main thread is loading modules, which must not be cut short. */
  arm(): void {
    this.#armed = true;
  }

  async interrupt(firstPatienceMs: number = PATIENCE_MS): Promise<void> {
    if (Atomics.compareExchange(this.state, 0, NONE, ASKED) !== NONE) return;
    const turn = ++this.#latest;
    this.ask();
    for (let patience = firstPatienceMs; ; ) {
      const armed = this.#armed;
      await sleep(patience, undefined, { ref: false });
      if (turn !== this.#latest) return;
      if (!armed) continue;
      if (Atomics.compareExchange(this.state, 0, ASKED, TERMINATING) !== ASKED) return;
      await terminateMainThread();
      Atomics.store(this.state, 0, ASKED);
      Atomics.notify(this.state, 0);
      this.ask();
      patience = REPEATED_PATIENCE_MS;
    }
  }
}

/** The main thread's half: whether an interrupt was pending. If termination is under way, waits for it. */
export function takeInterrupt(state: Int32Array): boolean {
  Atomics.wait(state, 0, TERMINATING);
  const found = Atomics.compareExchange(state, 0, ASKED, NONE);
  return found === TERMINATING ? takeInterrupt(state) : found === ASKED;
}

/** Returns at once, unless an interrupt is pending. Then it never returns: it sleeps until its stack is discarded. */
export function awaitTerminationIfAsked(state: Int32Array): void {
  for (let seen = Atomics.load(state, 0); seen !== NONE; seen = Atomics.load(state, 0)) Atomics.wait(state, 0, seen);
}

async function terminateMainThread(): Promise<void> {
  const session = new Session();
  session.connectToMainThread();
  try {
    await session.post("Runtime.terminateExecution");
  } finally {
    session.disconnect();
  }
}

import { setImmediate } from "node:timers/promises";
import type { Driver } from "../driver.js";

/**
 * Work that Spark does before the call returns, and Kindling after: a SQL command, or the job that finds a schema.
 * Commands run in order, and before any later action. One that fails takes those queued behind it along, as an
 * exception would, and is reported once: by an action that waits for it, or else by its cell or its script.
 */
export class Commands {
  #last: Promise<void> = Promise.resolve();
  #reported: unknown;

  constructor(private readonly driver: Driver) {
    driver.subscribe(() => this.#forgetFailure(), ["cellEnded"]);
  }

  /** `body` must not wait for `done`. The promise may be ignored. */
  add(body: () => Promise<void>): Promise<void> {
    const command = this.#last.then(body);
    this.#last = command;
    const unreported = command.catch(async (error) => {
      await setImmediate();
      if (error === this.#reported) return;
      this.#reported = error;
      throw error;
    });
    this.driver.addCommand(unreported);
    return command;
  }

  /** Waits for the commands that have been added so far. */
  async done(): Promise<void> {
    const last = this.#last;
    try {
      await last;
    } catch (error) {
      this.#reported = error;
      if (this.#last === last) this.#forgetFailure();
      throw error;
    }
  }

  /** Resolves when the commands that have been added so far have ended, however they did. */
  settled(): Promise<void> {
    return this.#last.catch(() => {});
  }

  #forgetFailure(): void {
    this.#last = this.settled();
  }
}

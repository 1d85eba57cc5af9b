// Output that takes time to make, such as a chart's image or a DataFrame's rows. `display` gives no promise for it.

import { randomUUID } from "node:crypto";
import { type CallSite, userSites } from "../../engine/host.js";
import type { CellOutput, MimeBundle } from "../protocol/language.js";
import { currentOwner, type Owner } from "./owner.js";

export interface FailedOutput {
  readonly error: unknown;
  /** Where the cell asked for the output. */
  readonly site: CallSite | undefined;
}

const pending = new WeakMap<Owner, Promise<FailedOutput | undefined>[]>();

/**
 * `placeholder` takes the value's place in the output at once, and what `draw` gives follows as an update. If that
 * fails only the placeholder's text stays, so that no blank chart is left.
 */
export function showLater(
  placeholder: MimeBundle,
  draw: (output: CellOutput) => Promise<MimeBundle | undefined>,
): void {
  const owner = currentOwner();
  if (!owner) return;
  const { output } = owner;
  const displayId = randomUUID();
  output.display(placeholder, { displayId });
  const shown = draw(output).then(
    (bundle) => void (bundle && output.update(displayId, bundle)),
    (error) => {
      output.update(displayId, { "text/plain": placeholder["text/plain"] });
      throw error;
    },
  );
  // With no cell left to fail, a failure is reported like any other that nothing awaits.
  if (owner.state !== "running") return;
  const site = [...userSites()].find(({ cell }) => cell !== null);
  const outputs = pending.get(owner) ?? [];
  pending.set(owner, outputs);
  outputs.push(shown.catch((error) => ({ error, site })));
}

/** Waits until all that a cell has asked for is shown, or until the cell is stopped. Gives what failed. */
export async function lateOutputShown(owner: Owner): Promise<FailedOutput[]> {
  const outputs = pending.get(owner);
  if (!outputs || owner.signal.aborted) return [];
  const stopped = new Promise<undefined>((resolve) => owner.signal.addEventListener("abort", () => resolve(undefined)));
  const failures: FailedOutput[] = [];
  // The loop also visits what the cell's timers add meanwhile.
  for (const output of outputs) {
    const failure = await Promise.race([stopped, output]);
    if (failure) failures.push(failure);
  }
  pending.delete(owner);
  return failures;
}

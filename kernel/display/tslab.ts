import { createRequire } from "node:module";
import { currentOwner } from "../cells/owner.js";
import type { MimeBundle } from "../protocol/language.js";

interface TslabDisplayData {
  readonly data: MimeBundle;
  readonly transient: { readonly display_id?: string };
}

/** Sends the output of tslab's `display` and `newDisplay` to cells. It loads tslab, which is slow, so call it on need. */
export function routeTslab(): void {
  const jupyter = createRequire(import.meta.url)("tslab/dist/jupyter.js");
  jupyter.lastWriteDisplayData = ({ data, transient: { display_id } }: TslabDisplayData, update: boolean): void => {
    const output = currentOwner()?.output;
    if (update && display_id) output?.update(display_id, data);
    else output?.display(data, { displayId: display_id });
  };
}

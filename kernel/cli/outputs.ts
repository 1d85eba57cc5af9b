import type { MimeBundle } from "../protocol/language.js";
import type { Content, ErrorContent } from "../protocol/messages.js";
import type { Received } from "./client.js";

type RichOutput = { data: MimeBundle; metadata: Content } & (
  | { output_type: "display_data" }
  | { output_type: "execute_result"; execution_count: number }
);

/** An output as nbformat 4 stores it. */
export type Output =
  { output_type: "stream"; name: string; text: string } | ({ output_type: "error" } & ErrorContent) | RichOutput;

interface Area {
  readonly outputs: Output[];
  clearOnNext: boolean;
}

/** Folds published messages into each cell's outputs, as a notebook front end does. */
export class OutputRecorder {
  readonly #areas = new Map<string | undefined, Area>();
  readonly #displays = new Map<string, RichOutput[]>();

  /** The outputs of a request. The array keeps changing as messages come, even after the cell has ended. */
  track(requestId: string): Output[] {
    const outputs: Output[] = [];
    this.#areas.set(requestId, { outputs, clearOnNext: false });
    return outputs;
  }

  record({ header, parent, content }: Received): void {
    const type = header.msg_type;
    const displayId = (content.transient as { display_id?: string } | undefined)?.display_id;
    const { transient: _, ...fields } = content;
    if (displayId !== undefined) {
      for (const shown of this.#displays.get(displayId) ?? []) Object.assign(shown, fields);
    }
    const area = this.#areas.get(parent.msg_id);
    if (!area) return;
    if (type === "clear_output") {
      area.clearOnNext = content.wait === true;
      if (!area.clearOnNext) area.outputs.length = 0;
    } else if (["stream", "error", "display_data", "execute_result"].includes(type)) {
      const output = { output_type: type, ...fields } as Output;
      append(area, output);
      if (displayId !== undefined) {
        this.#displays.set(displayId, [...(this.#displays.get(displayId) ?? []), output as RichOutput]);
      }
    }
  }
}

function append(area: Area, output: Output): void {
  if (area.clearOnNext) area.outputs.length = 0;
  area.clearOnNext = false;
  const last = area.outputs.at(-1);
  if (output.output_type === "stream" && last?.output_type === "stream" && last.name === output.name) {
    last.text += output.text;
  } else {
    area.outputs.push(output);
  }
}

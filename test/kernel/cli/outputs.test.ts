import { beforeEach, expect, it } from "vitest";
import { OutputRecorder } from "#kernel/cli/outputs.js";

let recorder: OutputRecorder;
beforeEach(() => {
  recorder = new OutputRecorder();
});

function publish(cell: string, msg_type: string, content: Record<string, unknown>) {
  recorder.record({ header: { msg_id: "", session: "", msg_type }, parent: { msg_id: cell }, content });
}
const print = (text: string) => publish("a", "stream", { name: "stdout", text });
const shown = (text: string) => ({ data: { "text/plain": text }, metadata: {}, transient: { display_id: "d" } });

it("updates every output with the display's id, in any cell, and saves no transient field", () => {
  const cells = [recorder.track("a"), recorder.track("b"), recorder.track("c")];
  publish("a", "display_data", shown("one"));
  publish("b", "display_data", shown("two"));
  publish("c", "update_display_data", shown("three"));
  const updated = { output_type: "display_data", data: { "text/plain": "three" }, metadata: {} };
  expect(cells).toEqual([[updated], [updated], []]);
});

it("clears at once, or when the next output comes", () => {
  const outputs = recorder.track("a");
  print("one");
  publish("a", "clear_output", { wait: true });
  expect(outputs).toMatchObject([{ text: "one" }]);
  print("two");
  print("three");
  expect(outputs).toMatchObject([{ text: "twothree" }]);
  publish("a", "clear_output", { wait: false });
  expect(outputs).toEqual([]);
});

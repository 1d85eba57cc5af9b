import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import type { Cell } from "#kernel/cli/notebook.js";
import { renderReport } from "#kernel/cli/report.js";
import { scratchFolder } from "../../support/folders.js";

const report = (cell: Cell, path: string) =>
  renderReport({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 }, path);

it("keeps code, output and the file's name as text", () => {
  const text = '"><b>\u001b[31m';
  const outputs: Cell["outputs"] = [
    { output_type: "stream", name: "stdout", text },
    { output_type: "error", ename: "Error", evalue: text, traceback: [text] },
    { output_type: "display_data", data: { "text/plain": text }, metadata: {} },
    { output_type: "display_data", data: { "text/plain": text, "image/svg+xml": `<svg>${text}</svg>` }, metadata: {} },
  ];
  const html = report({ cell_type: "code", source: text, metadata: {}, outputs }, '"><b>.ipynb');
  expect(html.match(/&#34;&#62;&#60;b&#62;/g)).toHaveLength(6);
  expect(html).not.toContain("<b>");
  expect(html).not.toContain("\u001b");
});

it("embeds attachments and local images", () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "my plot.png"), "file");
  const attachments = { "a.png": { "image/png": btoa("pasted") } };
  const source = "![](attachment:a.png) ![](my%20plot.png)";
  const html = report({ cell_type: "markdown", source, metadata: {}, attachments }, join(folder, "n.ipynb"));
  expect([...html.matchAll(/"data:image\/png;base64,(.*?)"/g)].map(([, data]) => atob(data))).toEqual([
    "pasted",
    "file",
  ]);
});

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, extname, resolve } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { stripVTControlCharacters } from "node:util";
import { Marked } from "marked";
import { escapeHtml } from "../html.js";
import type { MimeBundle } from "../protocol/language.js";
import { type Cell, type Notebook, textOf } from "./notebook.js";
import type { Output } from "./outputs.js";

const IMAGE_TYPES: Record<string, string> = {
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
};

// Whatever HTML the notebook holds, the page runs no script and loads nothing.
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'none'";

const STYLE = `
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.55 system-ui, sans-serif; color: #1f2328; }
pre, code { font: 13px/1.45 ui-monospace, Menlo, Consolas, monospace; }
pre { margin: 0; padding: 0.5rem 0.75rem; overflow-x: auto; }
img { max-width: 100%; }
table { border-collapse: collapse; font-size: 13px; }
th, td { padding: 0.25rem 0.75rem; border-bottom: 1px solid #d1d9e0; }
section { margin: 1rem 0; }
.source { background: #f6f8fa; border: 1px solid #d1d9e0; border-radius: 6px; }
.count { float: right; padding: 0.5rem 0.75rem; font-size: 12px; color: #59636e; }
.output { margin-top: 0.5rem; overflow-x: auto; }
.stderr { background: #fff8c5; }
.error { background: #ffebe9; }`;

/** One HTML page that needs no other file. `path` is the notebook's, which its images are relative to. */
export function renderReport(notebook: Notebook, path: string): string {
  return `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(basename(path, ".ipynb"))}</title>
<style>${STYLE}</style>
</head>
<body>
${notebook.cells.map((cell) => `<section>${renderCell(cell, dirname(path))}</section>`).join("\n")}
</body>
</html>
`;
}

function renderCell(cell: Cell, folder: string): string {
  const markdown = new Marked({
    walkTokens(token) {
      if (token.type === "image") token.href = embeddedImage(token.href, cell, folder) ?? token.href;
    },
  });
  const renderMarkdown = (text: string): string => markdown.parse(text, { async: false });
  const source = textOf(cell.source);
  if (cell.cell_type === "markdown") return renderMarkdown(source);
  if (!source.trim()) return "";
  const count = cell.execution_count ? `<span class="count">[${cell.execution_count}]</span>` : "";
  const outputs = (cell.outputs ?? []).map(
    (output) => `<div class="output">${renderOutput(output, renderMarkdown)}</div>`,
  );
  return `${count}${preformatted(source, "source")}${outputs.join("")}`;
}

function renderOutput(output: Output, renderMarkdown: (text: string) => string): string {
  if (output.output_type === "stream") return preformatted(output.text, output.name === "stderr" ? "stderr" : "text");
  if (output.output_type === "error") return preformatted(output.traceback.join("\n"), "error");
  const { data } = output;
  const plain = textOf(data["text/plain"] ?? "");
  const image = imageUrl(data);
  // A PNG may have more pixels than it is meant to take up.
  const { width } = Object(output.metadata["image/png"]);
  const size = typeof width === "number" ? ` width="${width}"` : "";
  if (image) return `<img src="${escapeHtml(image)}"${size} alt="${escapeHtml(stripVTControlCharacters(plain))}">`;
  if ("text/html" in data) return textOf(data["text/html"]);
  if ("text/markdown" in data) return renderMarkdown(textOf(data["text/markdown"]));
  if ("text/latex" in data) return preformatted(textOf(data["text/latex"]), "text");
  if ("application/json" in data) return preformatted(JSON.stringify(data["application/json"], null, 2), "text");
  return plain && preformatted(plain, "text");
}

function imageUrl(data: MimeBundle): string | undefined {
  const mime = Object.values(IMAGE_TYPES).find((type) => type in data);
  if (!mime) return undefined;
  const content = textOf(data[mime]);
  return dataUrl(mime, content.trimStart().startsWith("<") ? Buffer.from(content) : Buffer.from(content, "base64"));
}

function embeddedImage(href: string, cell: Cell, folder: string): string | undefined {
  const name = decodePercents(href);
  if (name.startsWith("attachment:")) return imageUrl(cell.attachments?.[name.slice("attachment:".length)] ?? {});
  const file = resolve(folder, name);
  const mime = IMAGE_TYPES[extname(file).toLowerCase()];
  return mime && existsSync(file) ? dataUrl(mime, readFileSync(file)) : undefined;
}

function dataUrl(mime: string, bytes: Buffer): string {
  return `data:${mime};base64,${bytes.toString("base64")}`;
}

function preformatted(text: string, kind: string): string {
  return `<pre class="${kind}">${escapeHtml(stripVTControlCharacters(text))}</pre>`;
}

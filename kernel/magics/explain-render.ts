// An explanation as HTML in JupyterLab's theme colours, and as text that says all the same things.

import { type Advice, formatCount, formatDuration, formatSite, sum } from "../../engine/host.js";
import { andMore } from "../charts/list.js";
import { escapeOutput, MUTED_STYLE, WARNING_COLOR } from "../html.js";
import type { MimeBundle } from "../protocol/language.js";
import type { ExplainedJob, Step } from "./explain-plan.js";

export interface Explanation {
  readonly title: string;
  readonly notes: readonly string[];
  readonly jobs: readonly ExplainedJob[];
  readonly advice: readonly Advice[];
  /** What to say when there is no advice. */
  readonly allClear?: string;
}

const MAX_STAGES = 16;
const MAX_STEPS = { rdd: 24, dataframe: 60 };
const MAX_ADVICE = 12;
const MAX_UNBROKEN_NAME = 16;
/** The columns before the figures. */
const TEXT_COLUMNS = 4;
const HEADINGS = {
  rdd: ["RDD", "Operator", "Defined at", "Partitions", "Records", "Task time"],
  dataframe: ["DataFrame", "Operator", "Defined at", "Cache", "Rows", "Time"],
};

const CODE = "font-family:var(--jp-code-font-family,monospace)";
const BAND = "background:var(--jp-layout-color2,#eee)";
const TONES = {
  plain: "",
  saved: "color:var(--jp-content-link-color,#0969da)",
  wasted: `font-weight:bold;color:${WARNING_COLOR}`,
};

/** A line of a job's table: a stage's heading, or a step. */
type Row = { readonly title: string; readonly note: string } | Step;

/** The first and last of too many items, around a row that counts the rest. */
function abridged<T>(items: readonly T[], most: number, noun: string, rows: (item: T) => Row[]): Row[] {
  if (items.length <= most + 1) return items.flatMap(rows);
  const gap = { title: "…", note: andMore(items.length - most, noun) };
  return [...items.slice(0, most / 2).flatMap(rows), gap, ...items.slice(-most / 2).flatMap(rows)];
}

function rowsOf(job: ExplainedJob): Row[] {
  return abridged(job.stages, MAX_STAGES, "stage", (stage) => [
    stage,
    ...abridged(stage.steps, MAX_STEPS[job.kind], job.kind === "rdd" ? "RDD" : "step", (step) => [step]),
  ]);
}

function cellsOf({ name, operator, where, outcome, work }: Step): string[] {
  const { records = null, ms = null } = work ?? {};
  const figures = [records === null ? "" : formatCount(records), ms === null ? "" : formatDuration(ms)];
  return [name, operator, where, outcome, ...figures];
}

/** The cells that decide how wide the columns are. */
function measuredCells(step: Step): string[] {
  return cellsOf(step.isTreeLine ? { ...step, operator: "" } : step);
}

function adviceFacts({ site, label, savingMs }: Advice): string {
  const place = label.includes(formatSite(site)) ? label : `${label} · ${formatSite(site)}`;
  return place + (savingMs === null ? "" : ` · would save about ${formatDuration(savingMs)} of wall time`);
}

export function explanationBundle(explanation: Explanation): MimeBundle {
  const more = explanation.advice.length - MAX_ADVICE;
  const advice = explanation.advice.slice(0, MAX_ADVICE);
  const closing = more > 0 ? `${andMore(more)}, in sc.status().advice` : advice.length === 0 && explanation.allClear;
  const shown = { ...explanation, advice };
  return { "text/html": asHtml(shown, closing || null), "text/plain": asText(shown, closing || null) };
}

function headingsFor(jobs: readonly ExplainedJob[], kind: ExplainedJob["kind"] = "rdd"): string[] {
  const measured = jobs.some(({ stages }) => stages.some(({ steps }) => steps.some(({ work }) => work)));
  return measured ? HEADINGS[kind] : HEADINGS[kind].slice(0, TEXT_COLUMNS);
}

function asText({ title, notes, jobs, advice }: Explanation, closing: string | null): string {
  const tables = jobs.map((job) => {
    const headings = headingsFor(jobs, job.kind);
    const rows = rowsOf(job);
    const cells = [headings, ...rows.flatMap((row) => ("operator" in row ? [measuredCells(row)] : []))];
    const widths = headings.map((_, column) => Math.max(...cells.map((line) => line[column].length)));
    const line = (values: string[]): string =>
      `    ${widths.map((width, column) => (column < TEXT_COLUMNS ? values[column].padEnd(width) : values[column].padStart(width))).join("  ")}`;
    const textWidth = sum(widths.slice(0, TEXT_COLUMNS), (width) => width + 2) + 2;
    const stepLine = (step: Step): string =>
      step.isTreeLine
        ? `    ${step.operator}`.padEnd(textWidth) + line(measuredCells(step)).slice(textWidth)
        : line(cellsOf(step));
    const lines = rows.map((row) => ("operator" in row ? stepLine(row) : `  ${row.title}  ${row.note}`));
    const reuse = (job.reuse ?? []).map((sentence) => `  ${sentence}`);
    const table = lines.length > 0 ? [line(headings), ...lines] : [];
    return [`${job.title}  ${job.note}`, ...reuse, ...table].map((text) => text.trimEnd()).join("\n");
  });
  const tips = advice.map((one) => `Advice: ${one.rule} · ${adviceFacts(one)}\n  ${one.evidence}\n  ${one.change}`);
  return [[title, ...notes].join("\n"), ...tables, ...tips, ...(closing ? [closing] : [])].join("\n\n");
}

function element(style: string, text: string, tag = "div"): string {
  return `<${tag} style="${style}">${escapeOutput(text)}</${tag}>`;
}

function titled(title: string, note: string, weight: number): string {
  return `${element(`font-weight:${weight};margin-right:8px`, title, "span")} ${element(MUTED_STYLE, note, "span")}`;
}

function asHtml({ title, notes, jobs, advice }: Explanation, closing: string | null): string {
  const headings = headingsFor(jobs);
  const longestMs = Math.max(1, ...jobs.flatMap(rowsOf).map((row) => ("work" in row ? (row.work?.ms ?? 0) : 0)));
  const cell = (style: string, html: string, span = 1): string =>
    `<td${span > 1 ? ` colspan="${span}"` : ""} style="padding:2px 4px;max-width:none;text-align:left;${style}">${html}</td>`;
  const tr = (cells: string[]): string => `<tr style="background:none">${cells.join("")}</tr>`;
  const wide = (style: string, html: string): string =>
    tr([cell(`overflow-wrap:anywhere;${style}`, html, headings.length)]);
  const styles = [
    `padding-left:12px;${CODE};overflow-wrap:anywhere`,
    "overflow-wrap:anywhere;min-width:90px",
    `white-space:nowrap;${MUTED_STYLE}`,
    "",
    "text-align:right",
    "white-space:nowrap",
  ];
  const stepRow = (step: Step): string => {
    const values = cellsOf(step).map(escapeOutput);
    // A table would otherwise squeeze this column, and break even a short name.
    if (step.name.length <= MAX_UNBROKEN_NAME) values[0] = element("white-space:nowrap", step.name, "span");
    if (typeof step.work?.ms === "number") values[5] = timeBar(step, step.work.ms / longestMs) + values[5];
    const cells = headings.map((_, column) => cell(column === 3 ? TONES[step.tone] : styles[column], values[column]));
    if (step.isTreeLine)
      cells.splice(0, TEXT_COLUMNS, cell(`${styles[0]};white-space:pre-wrap`, values[1], TEXT_COLUMNS));
    return tr(cells);
  };
  const head = ({ kind }: ExplainedJob): string =>
    tr(
      headingsFor(jobs, kind).map((text, column) =>
        cell(`${styles[column]};font-family:inherit;white-space:nowrap;${MUTED_STYLE}`, text),
      ),
    );
  const body = jobs.flatMap((job) => [
    wide("padding:12px 0 2px;font-size:13px", titled(job.title, job.note, 700)),
    ...(job.reuse ?? []).map((sentence) =>
      wide(`padding-left:0;${sentence.startsWith("Not") ? MUTED_STYLE : TONES.saved}`, escapeOutput(sentence)),
    ),
    job.stages.length > 0 ? head(job) : "",
    ...rowsOf(job).map((row) => ("operator" in row ? stepRow(row) : wide(BAND, titled(row.title, row.note, 600)))),
  ]);
  return [
    '<div style="max-width:860px;font-size:13px;line-height:1.5">',
    element("font-size:14px;font-weight:700;overflow-wrap:anywhere", title),
    ...notes.map((note) => element(`white-space:pre-wrap;${MUTED_STYLE}`, note)),
    jobs.length > 0
      ? `<table style="width:100%;margin:0;table-layout:auto;font-size:12px">${body.join("")}</table>`
      : "",
    ...advice.map(adviceHtml),
    closing ? element(`margin-top:10px;${MUTED_STYLE}`, closing) : "",
    "</div>",
  ].join("");
}

function timeBar({ tone }: Step, share: number): string {
  const color = tone === "wasted" ? WARNING_COLOR : "var(--jp-brand-color1,#1976d2)";
  const bar = `<span style="display:block;height:8px;width:${Math.round(share * 100)}%;background:${color}"></span>`;
  return `<span style="display:inline-block;width:32px;margin-right:4px">${bar}</span>`;
}

function adviceHtml(advice: Advice): string {
  const prose = (text: string): string =>
    text
      .split("`")
      .map((part, index) =>
        index % 2 === 0 ? escapeOutput(part) : element("font-size:12px;padding:1px 4px", part, "code"),
      )
      .join("");
  return [
    `<div style="margin-top:12px;padding:2px 10px;border-left:3px solid ${WARNING_COLOR};overflow-wrap:anywhere">`,
    `<div>${titled(advice.rule, adviceFacts(advice), 700)}</div>`,
    `<div>${prose(advice.evidence)}</div><div>${prose(advice.change)}</div></div>`,
  ].join("");
}

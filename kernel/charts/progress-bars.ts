import { formatCount, formatDuration, type JobProgress, type StageProgress } from "../../engine/host.js";
import { escapeOutput, MUTED_STYLE } from "../html.js";
import { RUNNING_JOBS } from "../panel-messages.js";
import { METADATA, type MimeBundle } from "../protocol/language.js";
import { COLORS } from "./figure.js";

/** The jobs of a cell that have ended. */
export interface Finished {
  jobs: number;
  tasks: number;
  ms: number;
  /** The last that did not succeed, or else the last. */
  last: JobProgress | null;
}

const MAX_JOBS = 4;
const MAX_STAGES = 6;
const TEXT_BAR = 20;

/** A bar for each stage of the running jobs, under one line for those that have ended. */
export function progressBundle(running: readonly JobProgress[], finished: Finished, now: number): MimeBundle {
  const rows = [
    ...(finished.last ? [summaryOf(finished, finished.last)] : []),
    ...running.slice(0, MAX_JOBS).flatMap((job) => {
      const state = job.stages.length === 0 ? "starting" : describeStages(job);
      const facts = [`Job ${job.id}: ${jobName(job)}`, formatDuration(now - job.start), state].filter(Boolean);
      return [facts.join(" · "), ...currentStages(job)];
    }),
    ...(running.length > MAX_JOBS ? [`and ${formatCount(running.length - MAX_JOBS, "more job")}`] : []),
  ];
  const html = rows.map((row) =>
    typeof row === "string" ? `<div style="${MUTED_STYLE}">${escapeOutput(row)}</div>` : htmlBar(row),
  );
  return {
    "text/html": `<div style="font-size:12px;line-height:18px">${html.join("")}</div>`,
    "text/plain": rows.map((row) => (typeof row === "string" ? row : textBar(row))).join("\n"),
    ...(running.length > 0 && { [METADATA]: { [RUNNING_JOBS]: running.slice(0, MAX_JOBS).map(jobName) } }),
  };
}

export function jobName(job: JobProgress): string {
  return job.description ?? `${job.label} → ${job.action}`;
}

/** The stages around the first that is not over, since a loop can make hundreds. */
export function currentStages({ stages }: JobProgress): StageProgress[] {
  const current = stages.findIndex((stage) => stage.state === "running" || stage.state === "pending");
  const from = Math.max(0, Math.min(current - 1, stages.length - MAX_STAGES));
  // A query's only stage would repeat the name of its job.
  return stages
    .slice(from, from + MAX_STAGES)
    .map((stage) => (stage.fraction === null ? stage : { ...stage, label: "query" }));
}

/** Such as "3 of 40 stages done". Empty when every stage has a bar. */
export function describeStages({ stages }: JobProgress): string {
  const done = stages.filter(({ state }) => state === "succeeded" || state === "skipped").length;
  return stages.length > MAX_STAGES ? `${done} of ${stages.length} stages done` : "";
}

/** Such as "12/16 tasks, 1 failed". */
export function describeTasks({ state, succeededTasks, numTasks, failedTasks, fraction }: StageProgress): string {
  if (state === "skipped") return "skipped";
  if (fraction !== null) return `${Math.floor(100 * fraction)}%`;
  return `${formatCount(succeededTasks)}/${formatCount(numTasks, "task")}${failedTasks > 0 ? `, ${failedTasks} failed` : ""}`;
}

/** The shares of a stage's bar that are done and that are running. */
export function sharesOf({ succeededTasks, runningTasks, numTasks, fraction }: StageProgress): {
  done: number;
  running: number;
} {
  if (fraction !== null) return { done: fraction, running: 0 };
  return { done: succeededTasks / Math.max(1, numTasks), running: runningTasks / Math.max(1, numTasks) };
}

function summaryOf({ jobs, tasks, ms }: Finished, last: JobProgress): string {
  const facts = `${formatCount(tasks, "task")} · ${formatDuration(ms)}`;
  const count = jobs > 1 ? `${formatCount(jobs)} jobs · ` : "";
  if (last.state !== "succeeded") return `✗ ${jobName(last)} ${last.state} · ${count}${facts}`;
  return `✓ ${count || `${jobName(last)} · `}${facts}`;
}

function textBar(stage: StageProgress): string {
  const filled = Math.min(TEXT_BAR, Math.floor(TEXT_BAR * sharesOf(stage).done));
  return `  [${"#".repeat(filled).padEnd(TEXT_BAR)}] ${describeTasks(stage)}  ${stage.label}`;
}

function htmlBar(stage: StageProgress): string {
  const part = (share: number, color: string): string =>
    `<div style="width:${(100 * share).toFixed(1)}%;background:${color}"></div>`;
  const { done, running } = sharesOf(stage);
  const bar = part(done, COLORS.memory) + part(running, COLORS.disk);
  return `<div style="display:flex;align-items:center;gap:10px;white-space:nowrap"><div style="display:flex;flex:0 1 240px;min-width:60px;height:8px;border-radius:4px;overflow:hidden;background:var(--jp-layout-color2,#e6e9ed)">${bar}</div><div style="min-width:7em;${MUTED_STYLE}">${describeTasks(stage)}</div><div style="overflow:hidden;text-overflow:ellipsis">${escapeOutput(stage.label)}</div></div>`;
}

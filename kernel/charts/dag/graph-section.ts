// Draws the graph of a flow.

import { formatBytes, formatCount, formatDuration, sum } from "../../../engine/host.js";
import { Drawing, type Point, type Rect } from "../drawing.js";
import { COLORS, type Color, GUTTER, type Spec, WIDTH } from "../figure.js";
import { textWidth } from "../text-width.js";
import { type DagView, type Flow, timeOf } from "./flow.js";
import type { Cluster, Graph, GraphNode } from "./graph.js";
import { ARROW, LINE_HEIGHT, layOut, NODE_WIDTH, type Route, STAGE_PADDING } from "./layout.js";
import { describeSkip, describeTrouble, metricOf, stageTip } from "./stage-facts.js";

const NODE_STYLES: Record<GraphNode["kind"], { fill?: Color; stroke: Color; dash?: number[] }> = {
  plain: { fill: "card", stroke: "line" },
  persisted: { fill: "tint", stroke: COLORS.memory },
  checkpointed: { fill: "card", stroke: "ink" },
  elided: { stroke: "line", dash: [2, 2] },
};

export function graphSection(view: DagView, flow: Flow, graph: Graph): Spec {
  const drawing = new Drawing();
  const elided = graph.elidedStages > 0 ? [`${formatCount(graph.elidedStages, "earlier stage")} not drawn`] : [];
  drawing.heading(flow.title, [flow.note, ...elided].filter(Boolean).join(" · "));
  const layout = layOut(graph, WIDTH + GUTTER, (cluster) => 27 + LINE_HEIGHT * captionOf(view, cluster).length);
  const move = <T extends Point>(point: T): T => ({ ...point, x: point.x - GUTTER });
  graph.clusters.forEach((cluster, index) => {
    drawCluster(drawing, view, flow, cluster, move(layout.clusters[index]));
    for (const node of cluster.nodes) {
      drawNode(drawing, node, move(layout.nodes.get(node.id) as Rect), cluster.stage.runs.length === 0);
    }
  });
  for (const route of layout.edges) drawEdge(drawing, { ...route, points: route.points.map(move) }, false);
  for (const route of layout.shuffles) drawEdge(drawing, { ...route, points: route.points.map(move) }, true);
  return drawing.section(Math.ceil(layout.height));
}

/** The lines under a stage's name. */
function captionOf(view: DagView, { stage, feedsItself }: Cluster): { text: string; color: Color }[] {
  const lines: { text: string; color: Color }[] = [];
  const trouble = describeTrouble(stage);
  if (stage.runs.some((run) => run.start !== null)) {
    const tasks = formatCount(
      sum(stage.runs, (run) => run.succeededTasks),
      "task",
    );
    lines.push({ text: `${tasks} · ${formatDuration(timeOf(stage.runs, view.time))}`, color: "muted" });
    const written = metricOf(stage, "shuffleWriteBytes");
    if (written) lines.push({ text: `shuffles ${formatBytes(written)}`, color: "muted" });
  } else if (stage.runs.length > 0) {
    const tasks = sum(stage.runs, (run) => run.numTasks);
    lines.push({ text: tasks > 0 ? `${formatCount(tasks, "task")} to run` : "not started", color: "muted" });
  }
  if (feedsItself) lines.push({ text: "each repeat feeds the next", color: "muted" });
  if (trouble) lines.push({ text: trouble, color: "warning" });
  const skip = describeSkip(stage);
  if (skip) {
    const parts = textWidth(skip, 10) > NODE_WIDTH ? skip.split(/(?<=:) /) : [skip];
    lines.push(...parts.map((text) => ({ text, color: "accent" })));
  }
  return lines;
}

function drawCluster(drawing: Drawing, view: DagView, flow: Flow, cluster: Cluster, box: Rect): void {
  const { stage } = cluster;
  const skipped = stage.runs.length === 0;
  if (flow.jobs.length > 0) drawing.hotspot(box, stageTip(stage, view.time));
  drawing.box({
    ...box,
    radius: 7,
    ...(skipped ? { stroke: "line", dash: [4, 3] } : { fill: "panel", stroke: "track" }),
  });
  const x = box.x + STAGE_PADDING;
  drawing.box({ x, y: box.y + 9, width: 9, height: 9, radius: 2, fill: skipped ? "line" : stage.color });
  drawing.label({ x: x + 14, y: box.y + 14, text: stage.name, bold: true, color: skipped ? "muted" : "ink" });
  captionOf(view, cluster).forEach((line, index) => {
    drawing.label({ ...line, x, y: box.y + 28 + index * LINE_HEIGHT, size: 10, limit: box.width - STAGE_PADDING });
  });
}

function drawNode(drawing: Drawing, node: GraphNode, box: Rect, skipped: boolean): void {
  drawing.hotspot(box, node.tip);
  drawing.box({ ...box, ...NODE_STYLES[node.kind], radius: 5 });
  if (node.kind === "checkpointed") {
    drawing.box({ x: box.x + 2, y: box.y + 2, width: box.width - 4, height: box.height - 4, radius: 3, stroke: "ink" });
  }
  const line = { x: box.x + 8, limit: box.width - 14 };
  drawing.label({ ...line, y: box.y + 12, text: node.title, size: 12, bold: true, color: skipped ? "muted" : "ink" });
  const subtitle = textWidth(node.subtitle, 10) > line.limit ? node.subtitle.replace(", line ", ":") : node.subtitle;
  drawing.label({ ...line, y: box.y + 26, text: subtitle, size: 10, color: "muted" });
  node.remarks.forEach(({ text, warn }, index) => {
    drawing.label({ ...line, y: box.y + 39 + index * LINE_HEIGHT, text, size: 10, color: warn ? "warning" : "accent" });
  });
}

function drawEdge(drawing: Drawing, { points, direction }: Route, shuffle: boolean): void {
  const [start, end] = [points[0], points[points.length - 1]];
  const sign = Math.sign(direction === "TB" ? end.y - start.y : end.x - start.x);
  const [dx, dy] = direction === "TB" ? [0, sign * ARROW] : [sign * ARROW, 0];
  const stops = [...points.slice(0, -1), { x: end.x - dx, y: end.y - dy }].map(({ x, y }) => ({
    x: Math.round(x - start.x),
    y: Math.round(y - start.y),
  }));
  const curves = stops.slice(1).map(({ x, y }, index) => {
    const from = stops[index];
    const [midX, midY] = [(from.x + x) / 2, (from.y + y) / 2];
    return direction === "TB"
      ? `C${from.x},${midY} ${x},${midY} ${x},${y}`
      : `C${midX},${from.y} ${midX},${y} ${x},${y}`;
  });
  const color = shuffle ? "ink" : "muted";
  const style = shuffle ? { weight: 2, dash: [5, 3], tip: { title: "Shuffle" } } : {};
  drawing.shape({ ...start, path: `M0,0${curves.join("")}`, stroke: color, ...style });
  const flare = shuffle ? 0.75 : 0.55;
  const head = `M0,0L${-dx - dy * flare},${-dy - dx * flare}L${-dx + dy * flare},${-dy + dx * flare}Z`;
  drawing.shape({ ...end, path: head, fill: color });
}

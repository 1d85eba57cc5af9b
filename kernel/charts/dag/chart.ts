import type { MimeBundle } from "../../protocol/language.js";
import { titleSection } from "../drawing.js";
import { figure, type Spec } from "../figure.js";
import { tableBundle } from "../table.js";
import type { DagView, Flow } from "./flow.js";
import { type Cluster, type Graph, graphOf } from "./graph.js";
import { graphSection } from "./graph-section.js";
import { iterationTimes } from "./iteration-times.js";
import { describeIterations, iterationsSection } from "./iterations.js";
import { describeSkip, describeTrouble, longestStages, stageColumns } from "./stage-facts.js";
import { describeExecutors, timelineSection } from "./timeline.js";

const MAX_TABLE_ROWS = 40;

export function dagChart(view: DagView): Spec {
  const flows = view.flows.flatMap((flow) => {
    const times = iterationTimes(view, flow);
    return [graphSection(view, flow, graphOf(view, flow)), ...(times.length > 0 ? [iterationsSection(times)] : [])];
  });
  const timeline = timelineSection(view);
  return figure(view.title, [titleSection(view.title, view.notes), ...flows, ...(timeline ? [timeline] : [])]);
}

/** Null when the view has no job. */
export function stageTable(view: DagView): MimeBundle | null {
  const stages = view.flows.flatMap((flow) => (flow.jobs.length > 0 ? flow.stages : []));
  if (stages.length === 0) return null;
  const longest = longestStages(stages, MAX_TABLE_ROWS, view.time);
  return tableBundle(stageColumns(view.time), longest, stages.length - longest.length);
}

export function dagText(view: DagView): string {
  const executors = describeExecutors(view);
  const blocks = [
    [view.title, ...view.notes].join("\n"),
    ...view.flows.map((flow) => flowLines(view, flow).join("\n  ")),
    ...(executors.length > 0 ? [["Executors", ...executors].join("\n  ")] : []),
  ];
  return blocks.join("\n\n");
}

function flowLines(view: DagView, flow: Flow): string[] {
  const graph = graphOf(view, flow);
  const times = iterationTimes(view, flow);
  return [
    flow.note ? `${flow.title} (${flow.note})` : flow.title,
    ...(graph.elidedStages > 0 ? [`… ${graph.elidedStages} earlier stages`] : []),
    ...graph.clusters.flatMap((cluster) => clusterLines(graph, cluster)),
    ...(times.length > 0 ? [`${times.length} iterations: ${describeIterations(times).join(", ")}`] : []),
  ];
}

function clusterLines(graph: Graph, { stage, nodes, edges }: Cluster): string[] {
  const stageOf = (id: string): string | undefined =>
    graph.clusters.find((cluster) => cluster.nodes.some((node) => node.id === id))?.stage.name;
  const lines = nodes.map(({ id, title, subtitle, remarks }) => {
    const inputs = [
      ...nodes
        .filter((parent) => edges.some(({ from, to }) => from === parent.id && to === id))
        .map((parent) => parent.title),
      ...graph.shuffles.filter(({ to }) => to === id).map(({ from }) => `shuffle from ${stageOf(from)}`),
    ];
    const from = inputs.length > 0 ? ` ← ${inputs.join(", ")}` : "";
    return `  ${title} (${subtitle})${from}${remarks.map(({ text }) => ` [${text}]`).join("")}`;
  });
  return [[stage.name, describeTrouble(stage), describeSkip(stage)].filter(Boolean).join(", "), ...lines];
}

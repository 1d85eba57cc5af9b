// Dagre lays out the RDDs of each stage, and then the stages as boxes.

import dagre from "@dagrejs/dagre";
import { maxBy } from "../../../engine/host.js";
import type { Point, Rect } from "../drawing.js";
import type { Cluster, Graph, GraphEdge, GraphNode } from "./graph.js";

export const NODE_WIDTH = 140;
export const STAGE_PADDING = 8;
export const LINE_HEIGHT = 14;
export const ARROW = 6;

const NODE_GAP = 20;
const STAGE_GAP = 32;

type Direction = "TB" | "LR";

interface Size {
  readonly width: number;
  readonly height: number;
}

/** From the border of one box to the border of another. It passes each point along `direction`. */
export interface Route {
  readonly points: readonly Point[];
  readonly direction: Direction;
}

export interface Layout extends Size {
  readonly clusters: readonly Rect[];
  readonly nodes: ReadonlyMap<string, Rect>;
  readonly edges: readonly Route[];
  readonly shuffles: readonly Route[];
}

interface Placement extends Size {
  readonly boxes: ReadonlyMap<string, Rect>;
  /** Dagre's way for an edge: by turns a point in a gap between two ranks, and one beside the boxes of a rank. */
  via(edge: GraphEdge): Point[];
}

/** How many boxes may stand side by side. The narrower layouts are tried only while none fits. */
const MOST_ABREAST = [
  { nodes: Infinity, stages: Infinity },
  { nodes: 3, stages: 3 },
  { nodes: 2, stages: 2 },
  { nodes: 2, stages: 1 },
  { nodes: 1, stages: 1 },
];

/** The lowest layout that is no wider than `width`, or else the narrowest. */
export function layOut(graph: Graph, width: number, headerOf: (cluster: Cluster) => number): Layout {
  const headers = graph.clusters.map(headerOf);
  const tried: Layout[] = [];
  for (const abreast of MOST_ABREAST) {
    for (const inner of ["TB", "LR"] as const) {
      const insides = graph.clusters.map(({ nodes, edges }) => {
        const sizes = new Map(nodes.map((node) => [node.id, sizeOf(node)]));
        return place(sizes, edges, inner, NODE_GAP, inner === "TB" ? abreast.nodes : Infinity);
      });
      if (inner === "LR" && insides.some((inside) => inside.width > width)) continue;
      tried.push(assemble(graph, insides, headers, { inner, outer: "TB", abreast: abreast.stages }));
      if (inner === "TB") tried.push(assemble(graph, insides, headers, { inner, outer: "LR", abreast: Infinity }));
    }
    const fitting = tried.filter((layout) => layout.width <= width);
    if (fitting.length > 0) return maxBy(fitting, ({ height }) => -height);
  }
  return maxBy(tried, (layout) => -layout.width);
}

function sizeOf(node: GraphNode): Size {
  return { width: NODE_WIDTH, height: 36 + LINE_HEIGHT * node.remarks.length };
}

function place(
  sizes: ReadonlyMap<string, Size>,
  edges: readonly GraphEdge[],
  rankdir: Direction,
  ranksep: number,
  abreast: number,
): Placement {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir, ranksep, nodesep: 12, edgesep: 6 });
  for (const [id, size] of sizes) graph.setNode(id, { ...size });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  // An edge that is not drawn puts each box in a later rank than the one that is `abreast` places before it.
  const ids = [...sizes.keys()];
  for (const [index, from] of ids.entries()) {
    const to = ids[index + abreast];
    if (to !== undefined && !graph.hasEdge(from, to) && !graph.hasEdge(to, from)) graph.setEdge(from, to, {});
  }
  dagre.layout(graph);
  const boxes = [...sizes].map(([id, { width, height }]) => {
    const { x, y } = graph.node(id);
    return [id, { x: Math.round(x - width / 2), y: Math.round(y - height / 2), width, height }] as const;
  });
  return {
    width: sizes.size > 0 ? graph.graph().width : NODE_WIDTH,
    height: sizes.size > 0 ? graph.graph().height : 0,
    boxes: new Map(boxes),
    via: ({ from, to }) => graph.edge(from, to).points.slice(1, -1),
  };
}

function assemble(
  graph: Graph,
  insides: readonly Placement[],
  headers: readonly number[],
  { inner, outer, abreast }: { inner: Direction; outer: Direction; abreast: number },
): Layout {
  const clusterOf = (node: string): string => `${insides.findIndex((inside) => inside.boxes.has(node))}`;
  const between = ({ from, to }: GraphEdge): GraphEdge => ({ from: clusterOf(from), to: clusterOf(to) });
  const sizes = insides.map(({ width, height }, index) => {
    return [`${index}`, { width: width + 2 * STAGE_PADDING, height: headers[index] + height + STAGE_PADDING }] as const;
  });
  const links = graph.shuffles.map(between).filter(({ from, to }) => from !== to);
  const gap = outer === "TB" ? STAGE_GAP : insides.length < 3 ? 2 * STAGE_GAP : NODE_GAP;
  const stages = place(new Map(sizes), links, outer, gap, abreast);

  const clusters = [...stages.boxes.values()];
  const nodes = new Map<string, Rect>();
  const boxOf = (id: string): Rect => nodes.get(id) as Rect;
  const edges = insides.flatMap((inside, index) => {
    const move = <T extends Point>(point: T): T => ({
      ...point,
      x: point.x + clusters[index].x + STAGE_PADDING,
      y: point.y + clusters[index].y + headers[index],
    });
    for (const [id, box] of inside.boxes) nodes.set(id, move(box));
    return graph.clusters[index].edges.map((edge) =>
      route(boxOf(edge.from), inside.via(edge).map(move), boxOf(edge.to), inner, NODE_GAP),
    );
  });
  const shuffles = graph.shuffles.flatMap((edge) => {
    const link = between(edge);
    // A stage that feeds its own next repeat says so in its caption.
    if (link.from === link.to) return [];
    // From above, the way to a node leads through the stage's heading, so the edge ends at the stage.
    const [from, to] = [edge.from, edge.to].map((id) => {
      const { y, height } = clusters[Number(clusterOf(id))];
      return outer === "TB" ? { ...boxOf(id), y, height } : boxOf(id);
    });
    return route(from, stages.via(link), to, outer, gap);
  });
  return { width: stages.width, height: stages.height, clusters, nodes, edges, shuffles };
}

/** An edge runs straight past the boxes of a rank, and bends only in the gaps between ranks. */
function route(from: Rect, via: readonly Point[], to: Rect, direction: Direction, gap: number): Route {
  // Worked out from top to bottom, and mirrored for left to right.
  const turn = ({ x, y }: Point): Point => (direction === "TB" ? { x, y } : { x: y, y: x });
  const sign = Math.sign(turn(to).y - turn(from).y);
  const port = (box: Rect, far: boolean): Point => {
    const [corner, size] = [turn(box), turn({ x: box.width, y: box.height })];
    // The way back in a loop keeps to one side of the way there.
    return { x: corner.x + size.x * (sign > 0 ? 0.5 : 0.8), y: corner.y + (far ? size.y : 0) };
  };
  const stops = [port(from, sign > 0), ...via.map(turn), port(to, sign < 0)];
  const bends = stops.flatMap(({ y }, index) =>
    index % 2 === 0
      ? []
      : [
          { x: stops[index - 1].x, y: y - (sign * gap) / 2 },
          { x: stops[index + 1].x, y: y + sign * (gap / 2 - ARROW) },
        ],
  );
  return { points: [stops[0], ...bends, stops[stops.length - 1]].map(turn), direction };
}

// Dagre lays out the RDDs of each stage, and then the stages as boxes.

import dagre from "@dagrejs/dagre";
import { maxBy } from "../collections.js";
import type { Point, Rect } from "../drawing.js";
import type { Cluster, Graph, GraphEdge, GraphNode } from "./graph.js";

export const NODE_WIDTH = 152;
export const STAGE_PADDING = 9;
export const LINE_HEIGHT = 13;

type Direction = "TB" | "LR";

interface Size {
  readonly width: number;
  readonly height: number;
}

/** From the border of one box to the border of another. It starts and ends along `direction`. */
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
  /** The bends that take an edge around other boxes. */
  via(edge: GraphEdge): Point[];
}

/** The lowest of the layouts that fit in `width`, else the narrowest. */
export function layOut(graph: Graph, width: number, headerOf: (cluster: Cluster) => number): Layout {
  const layouts = (["TB", "LR"] as const).flatMap((inner) => {
    const insides = graph.clusters.map(({ nodes, edges }) =>
      place(new Map(nodes.map((node) => [node.id, sizeOf(node)])), edges, inner, 18),
    );
    const outers: Direction[] = inner === "TB" ? ["LR", "TB"] : ["TB"];
    return outers.map((outer) => assemble(graph, insides, graph.clusters.map(headerOf), inner, outer));
  });
  const fitting = layouts.filter((layout) => layout.width <= width);
  return fitting.length > 0 ? maxBy(fitting, (layout) => -layout.height) : maxBy(layouts, (layout) => -layout.width);
}

function sizeOf(node: GraphNode): Size {
  return { width: NODE_WIDTH, height: 36 + LINE_HEIGHT * node.remarks.length };
}

function place(
  sizes: ReadonlyMap<string, Size>,
  edges: readonly GraphEdge[],
  rankdir: Direction,
  ranksep: number,
): Placement {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir, ranksep, nodesep: 12, edgesep: 12 });
  for (const [id, size] of sizes) graph.setNode(id, { ...size });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  dagre.layout(graph);
  const boxes = [...sizes].map(([id, { width, height }]) => {
    const { x, y } = graph.node(id);
    return [id, { x: Math.round(x - width / 2), y: Math.round(y - height / 2), width, height }] as const;
  });
  return {
    width: sizes.size > 0 ? graph.graph().width : NODE_WIDTH,
    height: sizes.size > 0 ? graph.graph().height : 0,
    boxes: new Map(boxes),
    via: ({ from, to }) => graph.edge(from, to).points.slice(2, -2),
  };
}

function assemble(
  graph: Graph,
  insides: readonly Placement[],
  headers: readonly number[],
  inner: Direction,
  outer: Direction,
): Layout {
  const clusterOf = (node: string): string => `${insides.findIndex((inside) => inside.boxes.has(node))}`;
  const between = ({ from, to }: GraphEdge): GraphEdge => ({ from: clusterOf(from), to: clusterOf(to) });
  const sizes = insides.map(({ width, height }, index) => {
    return [`${index}`, { width: width + 2 * STAGE_PADDING, height: headers[index] + height + STAGE_PADDING }] as const;
  });
  const links = graph.shuffles.map(between).filter(({ from, to }) => from !== to);
  const stages = place(new Map(sizes), links, outer, outer === "LR" ? 23 + (links.length < 3 ? 30 : 0) : 30);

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
      route(boxOf(edge.from), inside.via(edge).map(move), boxOf(edge.to), inner),
    );
  });
  const shuffles = graph.shuffles.flatMap((edge) => {
    const link = between(edge);
    // A stage that feeds its own next repeat says so in its heading.
    if (link.from === link.to) return [];
    // From above, the way to a node leads through the stage's heading, so the edge ends at the stage.
    const [from, to] = [edge.from, edge.to].map((id) => {
      const { y, height } = clusters[Number(clusterOf(id))];
      return outer === "TB" ? { ...boxOf(id), y, height } : boxOf(id);
    });
    return route(from, stages.via(link), to, outer);
  });
  return { width: stages.width, height: stages.height, clusters, nodes, edges, shuffles };
}

function route(from: Rect, via: readonly Point[], to: Rect, direction: Direction): Route {
  const forward = direction === "TB" ? from.y < to.y : from.x < to.x;
  // The way back in a loop keeps to one side of the way there.
  const across = forward ? 0.5 : 0.8;
  const port = ({ x, y, width, height }: Rect, far: boolean): Point =>
    direction === "TB"
      ? { x: x + width * across, y: far ? y + height : y }
      : { x: far ? x + width : x, y: y + height * across };
  return { points: [port(from, forward), ...via, port(to, !forward)], direction };
}

// What each chart asks of the data, and which marks it makes of the answer.

import {
  type Aggregate,
  aggregateOf,
  type Cell,
  type ColumnSummary,
  formatCount,
  type Measure,
  type Survey,
  sum,
} from "../../engine/host.js";
import { byBins, byCategory, byValue, type Channel, inOrder, isContinuous } from "./channels.js";
import type { PlotOptions } from "./plot.js";
import { type ChannelName, type Figure, type Mark, titleOf } from "./spec.js";

/** Keeps a chart small in a saved notebook, and quick to draw. */
const MOST_MARKS = 1500;
/** A third channel makes each mark larger. */
const MOST_COLORED_MARKS = 1200;
const MOST_BARS = 40;
const MOST_BINNED_BARS = 150;
const HISTOGRAM_BINS = 50;
const LINE_BINS = 500;
const MOST_GRID_LINES = 31;
const MOST_COLORS = 20;
/** Of more values than there are colours, this many are told from the rest. */
const LEADING_COLORS = 9;

export interface Request {
  readonly action: string;
  readonly survey: Survey;
  readonly rows: number;
  readonly x: ColumnSummary;
  readonly y?: ColumnSummary;
  readonly color?: ColumnSummary;
  readonly options: PlotOptions;
}

type Channels = Partial<Record<ChannelName, Channel>>;

/** The figure that is worked out for each mark, and the channel that shows it. */
interface Amount {
  readonly on: ChannelName;
  readonly measure: Measure | undefined;
}

export async function bar(request: Request): Promise<Figure> {
  const { x, y, options } = request;
  const liesFlat = y !== undefined && x.kind === "number" && y.kind !== "number" && y.ordinary > 0;
  const [along, column] = liesFlat ? (["y", y] as const) : (["x", x] as const);
  const measure = measureOf(request, liesFlat ? x : y, "sum");
  const color = await colors(request);
  const most = { categories: MOST_BARS, bins: Math.min(MOST_BINNED_BARS, roomBeside(color)) };
  const position = await categoriesOrBins(request, column, most, measure);
  const isSummed = ["sum", "count", undefined].includes(options.aggregate);
  const figure = await aggregated(request, { [along]: position, color }, { on: liesFlat ? "x" : "y", measure });
  return { ...figure, mark: "bar", isStacked: isSummed || !color };
}

export async function histogram(request: Request): Promise<Figure> {
  if (!isContinuous(request.x)) return bar(request);
  const color = await colors(request);
  const x = byBins(request.x, Math.min(request.options.bins ?? HISTOGRAM_BINS, roomBeside(color)));
  const measure = measureOf(request, request.y, "sum");
  const figure = await aggregated(request, { x, color }, { on: "y", measure });
  return { ...figure, mark: "bar", isStacked: !measure || measure.aggregate === "sum" || !color };
}

export async function line(request: Request): Promise<Figure> {
  const measure = measureOf(request, request.y, "mean");
  const color = await colors(request);
  const x = await alongLine(request, roomBeside(color));
  return { ...(await aggregated(request, { x, color }, { on: "y", measure })), mark: "line" };
}

export async function heatmap(request: Request): Promise<Figure> {
  const measure = measureOf(request, request.color, "mean");
  const most = { categories: MOST_GRID_LINES, bins: MOST_GRID_LINES, isSorted: true };
  const x = await categoriesOrBins(request, request.x, most);
  const y = await categoriesOrBins(request, request.y as ColumnSummary, { ...most, room: roomBeside(x) });
  return { ...(await aggregated(request, { x, y }, { on: "color", measure })), mark: "rect" };
}

export async function scatter(request: Request): Promise<Figure> {
  const { survey, rows } = request;
  const position = async (column: ColumnSummary): Promise<Channel> =>
    isContinuous(column)
      ? byValue(column, rows)
      : categoriesOrBins(request, column, { categories: MOST_GRID_LINES, bins: 0, isSorted: true });
  const channels = {
    x: await position(request.x),
    y: await position(request.y as ColumnSummary),
    color: await colors(request, { mayShade: true }),
  };
  const used = Object.values(channels).filter((channel) => channel !== undefined);
  const most = channels.color ? MOST_COLORED_MARKS : MOST_MARKS;
  const drawable = rows <= most ? rows : await countDrawable(survey, used);
  // A sample's size varies, so it aims a little below the most.
  const fraction = drawable <= most ? 1 : (0.9 * most) / drawable;
  const axes = used.map(({ axis }) => axis);
  const points = (await survey.keysOfRows(axes, fraction)).slice(0, most);
  const extent =
    fraction < 1 ? `A random sample of ${formatCount(points.length)} of ${formatCount(drawable, "row")}.` : "";
  return {
    mark: "circle",
    title: `${channels.y.guide.title} against ${channels.x.guide.title}`,
    guides: guidesOf(channels),
    marks: points.map((keys) => markAt(channels, keys)),
    notes: [extent, ...notesOn(request, channels)],
  };
}

/** How many rows have a place on every channel. */
async function countDrawable(survey: Survey, channels: readonly Channel[]): Promise<number> {
  const coarse = channels.map(({ axis }) => (axis.by === "number" ? byBins(axis.column, 1).axis : axis));
  return sum(await survey.tally(coarse), ({ rows }) => rows);
}

function roomBeside(other: Channel | undefined): number {
  return other ? Math.floor(MOST_COLORED_MARKS / Math.max(1, other.size)) : MOST_MARKS;
}

function measureOf(
  { action, options }: Request,
  column: ColumnSummary | undefined,
  usual: Aggregate,
): Measure | undefined {
  const { aggregate = column ? usual : "count" } = options;
  if (aggregate === "count") return undefined;
  if (!column) throw new TypeError(`${action} needs a field of numbers to take the ${aggregate} of.`);
  if (column.kind === "number" || column.ordinary === 0) return { column, aggregate };
  throw new TypeError(
    `${action} cannot take the ${aggregate} of ${JSON.stringify(column.name)}, whose type is ${column.type}. ` +
      "Convert it to numbers, or leave it out to count the rows.",
  );
}

/** A colour for each value. Many numbers or times become shades if they may, and otherwise bins. */
async function colors({ survey, color }: Request, { mayShade = false } = {}): Promise<Channel | undefined> {
  if (!color) return undefined;
  const [ranking] = await survey.rank([color], MOST_COLORS);
  if (ranking.distinct <= MOST_COLORS) return byCategory(color, ranking, inOrder(ranking.top));
  if (isContinuous(color)) return mayShade ? byValue(color, ranking.distinct) : byBins(color, LEADING_COLORS);
  return byCategory(color, ranking, ranking.top.slice(0, LEADING_COLORS), { withRest: true });
}

/** A place for each value while there are few. Of many, numbers and times are binned, and the rest are cut. */
async function categoriesOrBins(
  request: Request,
  column: ColumnSummary,
  most: { readonly categories: number; readonly bins: number; readonly room?: number; readonly isSorted?: boolean },
  measure?: Measure,
): Promise<Channel> {
  const { survey, options } = request;
  const { room = MOST_MARKS } = most;
  if (isContinuous(column) && options.bins) return byBins(column, Math.min(options.bins, Math.max(most.bins, 1), room));
  const [ranking] = await survey.rank([column], Math.min(most.categories, room), measure);
  const isCut = ranking.top.length < ranking.distinct;
  if (isContinuous(column) && isCut) return byBins(column, Math.min(most.bins, room));
  const sorted = isContinuous(column) || most.isSorted ? inOrder(ranking.top) : ranking.top;
  const channel = byCategory(column, ranking, sorted, { measure });
  if (isContinuous(column) || isCut || request.rows > MOST_MARKS) return channel;

  // A small table has often been put in order on purpose, as the days of the week are.
  const places = new Set((await survey.keysOfRows([channel.axis], 1)).flat());
  const asInData = Array.from(places, (place) => sorted[place]);
  return byCategory(column, ranking, asInData);
}

async function alongLine(request: Request, room: number): Promise<Channel> {
  const { survey, rows, x, options } = request;
  if (!isContinuous(x)) return categoriesOrBins(request, x, { categories: LINE_BINS, bins: 0, room, isSorted: true });
  const binned = (most: number): Channel => {
    const channel = byBins(x, Math.min(most, room));
    return channel.guide.isOneValue ? byValue(x, channel.size) : channel;
  };
  if (options.bins) return binned(options.bins);
  if (rows <= MOST_MARKS) return byValue(x, rows);
  const [{ distinct }] = await survey.rank([x], 1);
  return distinct <= room ? byValue(x, distinct) : binned(LINE_BINS);
}

/** A mark for each combination of keys that has rows. */
async function aggregated(
  request: Request,
  channels: Channels,
  { on, measure }: Amount,
): Promise<Omit<Figure, "mark">> {
  const axes = Object.values(channels).flatMap((channel) => channel?.axis ?? []);
  const cells = await request.survey.tally(axes, measure);
  const marks = cells.sort(byKeys).flatMap((cell) => {
    const amount = aggregateOf(cell, measure?.aggregate);
    return amount !== null && Number.isFinite(amount) ? { ...markAt(channels, cell.keys), [on]: amount } : [];
  });
  const title = amountTitle(measure, cells);
  const by = [channels.x, channels.y].flatMap((channel) => (channel ? titleOf(channel.axis.column) : []));
  return {
    title: `${title} by ${by.join(" and ")}`,
    guides: { ...guidesOf(channels), [on]: { title, type: "quantitative", isAmount: true, isCount: !measure } },
    marks,
    notes: notesOn(request, channels, measure),
  };
}

function byKeys(a: Cell, b: Cell): number {
  return a.keys.map((key, i) => key - b.keys[i]).find((difference) => difference !== 0) ?? 0;
}

function amountTitle(measure: Measure | undefined, cells: readonly Cell[]): string {
  if (!measure) return "rows";
  const name = titleOf(measure.column);
  return cells.every(({ measured }) => measured <= 1) ? name : `${measure.aggregate} of ${name}`;
}

function entriesOf(channels: Channels): [ChannelName, Channel][] {
  return Object.entries(channels).filter(([, channel]) => channel !== undefined) as [ChannelName, Channel][];
}

function guidesOf(channels: Channels): Figure["guides"] {
  return Object.fromEntries(entriesOf(channels).map(([name, { guide }]) => [name, guide]));
}

function markAt(channels: Channels, keys: readonly number[]): Mark {
  return Object.fromEntries(entriesOf(channels).map(([name, channel], i) => [name, channel.place(keys[i])]));
}

/** What was binned, cut or left out. A category for null shows itself. */
function notesOn({ rows }: Request, channels: Channels, measure?: Measure): string[] {
  const used = entriesOf(channels).map(([, channel]) => channel);
  const continuous = used.flatMap(({ axis }) => (axis.by === "category" ? [] : axis.column));
  const gaps = [...new Set([...continuous, ...(measure ? [measure.column] : [])])].flatMap((column) => {
    const what = column.kind === "time" ? "time" : "finite number";
    const lacking = rows - column.ordinary;
    return lacking > 0 ? `Left out: ${formatCount(lacking, "row")} with no ${what} in ${titleOf(column)}.` : [];
  });
  return [...(rows === 0 ? ["There are no rows."] : []), ...used.flatMap(({ note }) => note ?? []), ...gaps];
}

/** A chart that would be drawn blank. */
export class ChartError extends Error {
  override name = "ChartError";
}

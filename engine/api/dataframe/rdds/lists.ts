import { capture } from "../../../closure/capture.js";
import { RDD } from "../../rdd/rdd.js";
import { pipe } from "../../rdd/transformations/lowering.js";

/**
 * Like `mapPartitions`, for the engine's own functions, which spare a task the copies that it makes for the user's.
 * `f` must change no record, and gives its results in arrays, of records that nothing else holds. The charts leave the
 * step out, unless it `isUsers`: the RDD that the user's call gives.
 */
export function mapToLists<T, U>(
  rdd: RDD<T>,
  name: string,
  f: (records: Iterable<T>) => Iterable<readonly U[]>,
  { isUsers = false } = {},
): RDD<U> {
  const captured = capture(f, name);
  const operator = {
    kind: "mapPartitions",
    fn: captured.closure.id,
    withIndex: false,
    borrows: true,
    givesLists: true,
  } as const;
  // An action may add this step when none of the user's code is on the stack.
  const { site } = rdd.lineage;
  const extras = { shipped: [captured], site, internal: !isUsers || undefined };
  return RDD.of(rdd.context, pipe(name, [{ parent: rdd.lineage }], operator, extras));
}

// Keeps fused loops by their code, so that an iteration that captures new values stays optimised.

import { twinOf } from "../../closure/optimise/twins.js";
import { RowForm, type Rows } from "../../io/rows.js";
import { MOST_COMPILED } from "../../values/compile.js";
import { Recent } from "../../values/recent.js";
import { type OpenBatch, ShapeReader } from "../../values/shape-reader.js";
import type { RunningTask } from "../task-context.js";
import { type Chunk, recordChunk } from "./chunks.js";
import { bindingsOf, compileLoop, type Loop, type LoopSpec } from "./fused-loop.js";

/** The loops for one run of code, by the form of chunk that each takes. */
const families = new Recent<string, Recent<string, Loop>>(MOST_COMPILED);

/** A loop that built wider records would take longer to optimise than it saves. */
const MOST_FUSED_COLUMNS = 48;
/** Past this many forms, a shape must earn its loop. Rows with optional fields can give each batch a new one. */
const FREE_FORMS = 4;
const BATCHES_TO_EARN = 64;

function isWorthFusing(shape: ShapeReader, loops: Recent<string, Loop>): boolean {
  if (shape.columns > MOST_FUSED_COLUMNS) return false;
  return loops.has(shape.key) || loops.size < FREE_FORMS || shape.opened >= BATCHES_TO_EARN;
}

/** Gives the function that takes each chunk through its loop. */
export function fuse(spec: LoopSpec, context: RunningTask): (chunk: Chunk) => Generator<unknown> {
  const { pauses, counted, steps, sink } = spec;
  const code = steps.map(({ kind, user, reads, additions }) => `${kind}:${user?.key ?? ""}:${!reads}:${!additions}`);
  const key = `${pauses} ${counted} ${code} ${sink.takesPairs} ${sink.key} ${sink.accept}`;
  const loops = families.obtain(key, () => new Recent(MOST_COMPILED));
  let bindings = bindingsOf(spec);
  let chunks = 0;
  const run = (chunk: Chunk): Generator<unknown> => {
    const { form } = chunk;
    if (form instanceof RowForm && form.columns > MOST_FUSED_COLUMNS)
      return run(recordChunk(form.build(chunk as Rows)));
    if (form instanceof ShapeReader && !isWorthFusing(form, loops))
      return run(recordChunk(form.build(chunk as OpenBatch)));
    if (chunks++ === 1) {
      sink.takeTwins?.();
      bindings = bindingsOf(spec, twinOf);
    }
    return loops.obtain(form.key, () => compileLoop(spec, form))(chunk, bindings, context);
  };
  return run;
}

// L-BFGS for a smooth convex function (Nocedal and Wright, "Numerical Optimization", section 7.2).

import { dot } from "../vectors.js";

/** A value costs a pass over the data, which dwarfs the cost of a long history. */
const HISTORY = 30;
/** The share of the fall that the slope promises, which a step must deliver. */
const ENOUGH_FALL = 1e-4;
const MOST_TRIALS = 30;

export interface Evaluation {
  readonly value: number;
  readonly gradient: Float64Array;
}

interface Position extends Evaluation {
  readonly at: Float64Array;
}

export type Objective = (at: Float64Array) => Promise<Evaluation>;

/** A step that was taken, and how the gradient changed over it. */
interface Change {
  readonly step: Float64Array;
  readonly turn: Float64Array;
  readonly curvature: number;
}

const plus = (a: Float64Array, factor: number, b: Float64Array): Float64Array =>
  a.map((value, i) => value + factor * b[i]);

/** Newton's step, for the curvature that the history suggests. */
function directionOf(gradient: Float64Array, history: readonly Change[]): Float64Array {
  let direction: Float64Array = gradient.map((value) => -value);
  const shares: number[] = [];
  for (const { step, turn, curvature } of history.toReversed()) {
    shares.unshift(dot(step, direction) / curvature);
    direction = plus(direction, -shares[0], turn);
  }
  const last = history.at(-1);
  const scale = last ? last.curvature / dot(last.turn, last.turn) : 1;
  direction = direction.map((value) => scale * value);
  for (const [i, { step, turn, curvature }] of history.entries()) {
    direction = plus(direction, shares[i] - dot(turn, direction) / curvature, step);
  }
  return direction;
}

/** Backs off from the whole step until the function falls. Null if rounding hides any fall. */
async function searchLine(objective: Objective, from: Position, direction: Float64Array): Promise<Position | null> {
  const slope = dot(from.gradient, direction);
  let length = 1;
  for (let trial = 0; trial < MOST_TRIALS && slope < 0; trial++) {
    const at = plus(from.at, length, direction);
    const { value, gradient } = await objective(at);
    const endSlope = dot(gradient, direction);
    // A convex function that still slopes down has fallen, even if by less than its value can show.
    if (value <= from.value + ENOUGH_FALL * length * slope || endSlope <= 0) return { at, value, gradient };
    const whereFlat = slope / (slope - endSlope);
    length *= whereFlat > 0.1 ? Math.min(whereFlat, 0.5) : 0.1;
  }
  return null;
}

export interface Descent {
  readonly at: Float64Array;
  /** The value at the start, and after each iteration. */
  readonly values: number[];
  /** Whether no part of the gradient is larger than the tolerance. */
  readonly converged: boolean;
}

export async function minimise(
  objective: Objective,
  start: Float64Array,
  { maxIterations, tolerance }: { maxIterations: number; tolerance: number },
): Promise<Descent> {
  const isFlat = ({ gradient }: Position): boolean => gradient.every((slope) => Math.abs(slope) <= tolerance);
  const history: Change[] = [];
  let position: Position = { at: start, ...(await objective(start)) };
  const values = [position.value];
  while (values.length <= maxIterations && !isFlat(position)) {
    const next = await searchLine(objective, position, directionOf(position.gradient, history));
    if (!next) break;
    const step = plus(next.at, -1, position.at);
    const turn = plus(next.gradient, -1, position.gradient);
    const curvature = dot(step, turn);
    if (curvature > 0) history.push({ step, turn, curvature });
    if (history.length > HISTORY) history.shift();
    position = next;
    values.push(next.value);
  }
  return { at: position.at, values, converged: isFlat(position) };
}

// Words the refusal of a capture in terms of the user's own variables.

import { TooLarge } from "../values/value-bytes.js";
import { pathTo, Uncopyable } from "../values/value-path.js";
import type { CaptureSession } from "./capture-session.js";
import { cellVariables, packageOf } from "./classes.js";
import { EVERYWHERE } from "./format.js";

const MIB = 2 ** 20;

/** What went wrong, starting with the path to the culprit, or null for an error that is not about copying. */
export function describeRefusal(error: unknown, session: CaptureSession, root: unknown, advice: string): string | null {
  if (error instanceof TooLarge) {
    const last = session.variables.at(-1)?.[0];
    return `${last ? `with ${last} ` : ""}it passes the limit of ${session.limit / MIB} MiB. ${advice}`;
  }
  if (!(error instanceof Uncopyable)) return null;
  const { variable, maker, outdated } = session.place;
  if (outdated) {
    const where = outdated.lines.length > 0 ? `, at ${outdated.lines.join("; ")}` : "";
    return (
      `${outdated.name} was declared everywhere, but it or a variable that it uses was then changed on the driver ` +
      `alone${where}. Make that change in ${EVERYWHERE}`
    );
  }
  const { value } = error;
  const madeBy = typeof value === "function" ? packageOf(value) : maker;
  if (madeBy) {
    const name =
      variable ??
      cellVariables().find(([, each]) => each === root)?.[0] ??
      pathTo(value, session.variables)?.split(/[.[]/)[0] ??
      "it";
    return (
      `${name} holds something that ${maker ?? madeBy} made, and that cannot be copied. ` +
      `Declare ${name} in ${EVERYWHERE}, or create it inside the task`
    );
  }
  const path = pathTo(value, session.variables) ?? pathTo(value, [["value", root]]);
  const isAnonymous = typeof value === "function" && (value === root || path === null);
  return `${isAnonymous ? "the function" : (path ?? "a value")} ${error.reason.replace(/\.$/, "")}`;
}

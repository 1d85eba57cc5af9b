import { driverCopy } from "../../../closure/driver-copy.js";
import { refusePromise } from "../../../task/checks.js";

/** A merge or a comparator for the last step of an action, on the driver. It behaves there as it does in tasks. */
export function onDriver<A, R>(f: (a: A, b: A) => R, action: string): (a: A, b: A) => R {
  const copy = driverCopy(f);
  return (a, b) => refusePromise(copy(a, b), action);
}

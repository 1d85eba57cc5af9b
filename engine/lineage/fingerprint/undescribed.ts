import { randomUUID } from "node:crypto";
import type { CallSite } from "../../closure/closure.js";
import { digestOf, type Fingerprint } from "../../closure/identity/digest.js";

/** For work of which too little is known. Its digest is equal to no other. */
export function undescribed(reason: string, site: CallSite): Fingerprint {
  return { digest: digestOf(randomUUID()), obstacle: { reason, site } };
}

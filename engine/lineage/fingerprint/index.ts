// A fingerprint says what some work is, apart from where and when it was written. Two pieces of work with one digest
// and no obstacle give the same records in the same partitions. docs/closures.md says what counts as an obstacle.

export { digestOf, type Fingerprint, type Obstacle } from "../../closure/identity/digest.js";
export {
  fingerprintOf,
  fingerprintOfJob,
  markUnrepeatable,
  outdateFingerprints,
  pinFingerprint,
  shuffleFingerprint,
} from "./lineages.js";
export { receiveEffects } from "./observed.js";
export { fingerprintOfShipped } from "./shipped.js";

export { chunks, groupBy, groups, maxBy, sum, sumKnown, takeOut } from "./collections.js";
export type * from "./events.js";
export { formatBytes, formatCount, formatDuration, formatSite } from "./format.js";
export { isMaterialized, type PlannedStage, plannedStages } from "./planned-stages.js";
export type * from "./snapshot.js";
export { StatusStore } from "./store.js";

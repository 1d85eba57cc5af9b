export { SQL_PROCESS } from "../cache/catalog.js";
export { formatSite } from "../closure/call-site.js";
export type * from "../plan/events.js";
export { chunks, groupBy, groups, maxBy, sum, sumKnown, takeOut } from "../util/collections.js";
export { formatBytes, formatCount, formatDuration } from "../util/format.js";
export { addTotals } from "./cache-view.js";
export { isMaterialized, type PlannedStage, plannedStages } from "./planned-stages.js";
export type * from "./snapshot.js";
export { StatusStore } from "./store.js";

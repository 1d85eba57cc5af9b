// What a host that runs cells needs in order to make their closures work.

export { siteOf, userFrames } from "./call-site.js";
export { registerCellScope } from "./classes.js";
export type { CallSite } from "./closure.js";
export { registerModule } from "./exports.js";
export { registerScript } from "./inspector.js";

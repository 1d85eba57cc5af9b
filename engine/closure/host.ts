// What a host that runs cells needs in order to make their closures work.

export { registerCellScope } from "../values/value-classes.js";
export { siteOf, userFrames } from "./call-site.js";
export type { CallSite } from "./closure.js";
export { registerModule } from "./exports.js";
export { registerScript } from "./inspector.js";

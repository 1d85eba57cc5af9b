// What a host that runs cells needs in order to make their closures work.

export { siteOf, userFrames } from "./call-site.js";
export { registerCellScope } from "./classes.js";
export type { CallSite } from "./closure.js";
export { registerModule } from "./exports.js";
export { registerScript } from "./inspector.js";
export { moduleName } from "./modules.js";
export { noteCell, touchUserCode, type UserSource } from "./state/user-code.js";
export { runCellEverywhere } from "./world/everywhere.js";

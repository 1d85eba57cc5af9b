/** Spark SQL without an engine: text to tree, tree to typed plan, and plan to the text of a dialect. */
export { analyze, bindColumn, type Catalog } from "./analyze/index.js";
export { type Parameters, parseColumnName, parseExpression, parseStatement, parseTableName } from "./parse/index.js";
export { type PrintOptions, printPlan } from "./print/index.js";
export * from "./tree/index.js";

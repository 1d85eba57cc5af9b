export * from "./expression.js";
export * from "./keys.js";
export * from "./place.js";
export * from "./query.js";
export * from "./resolved.js";
export * from "./statement.js";
export * from "./walk.js";

import type { Column } from "./column.js";
export type SqlFunctions = Record<string, (...args: unknown[]) => Column>;

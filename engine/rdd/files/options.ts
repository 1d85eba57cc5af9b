export type * from "../../io/options.js";
export type { Paths } from "./listing.js";

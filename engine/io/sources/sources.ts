export { objectSource } from "../object/source.js";

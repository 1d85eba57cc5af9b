import { aggregate, type FunctionDefinition, infix, scalar } from "../definition.js";

export const CORE_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("and", "Whether both are true.", { "boolean, boolean -> boolean": "($0 AND $1)" }, infix("AND")),
  scalar("or", "Whether either is true.", { "boolean, boolean -> boolean": "($0 OR $1)" }, infix("OR")),
  aggregate("min", "The least value.", { "orderable -> $0": "min" }),
  aggregate("max", "The greatest value.", { "orderable -> $0": "max" }),
];

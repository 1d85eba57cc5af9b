// All that lazy.ts loads.

export { parseColumnName, parseExpression } from "../../sql/index.js";
export { parseType, unsupported } from "../../sql/types/index.js";
export * as actions from "./actions.js";
export { Catalog } from "./catalog/catalog.js";
export { statementsOf } from "./catalog/script.js";
export { runSql } from "./catalog/statements.js";
export { explainPlan } from "./explain.js";
export { functionNamed, functionNames } from "./function-calls.js";
export { GroupedData } from "./grouped-data.js";
export { DataFrameReader } from "./io/reader.js";
export { DataFrameWriter } from "./io/writer.js";
export { literalOf } from "./literals.js";
export { DataFrameNaFunctions } from "./na.js";
export { frameOfRange, frameOfRecords } from "./rdds/from-records.js";
export { rddOfFrame } from "./rdds/to-rdd.js";
export { defineUdf, UdfRegistration } from "./rdds/udf.js";
export { StructType, schemaOfArguments } from "./schema.js";
export { SessionState } from "./session-state.js";
export { showString } from "./show.js";
export { DataFrameStatFunctions } from "./stat.js";
export { summarize } from "./summary.js";
export * as transformations from "./transformations.js";

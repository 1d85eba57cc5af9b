// What a host needs in order to chart or profile data. It is loaded at first use.

import { inspect } from "node:util";
import type { ActionCall } from "../../lineage/context.js";
import { DataFrame } from "../dataframe/dataframe.js";
import { RDD } from "../rdd/rdd.js";
import { HeldPartition, RddPartitions } from "./partitions.js";
import { RecordSurvey } from "./record-survey.js";
import type { Survey } from "./survey.js";

/** `data` is a DataFrame, an RDD, or an array or other iterable of records. Its jobs are listed under `call`. */
export async function surveyOf(data: unknown, call: ActionCall): Promise<Survey> {
  if (data instanceof DataFrame) {
    const { FrameSurvey } = await import("./frame-survey.js");
    return new FrameSurvey((await data.ready()).frame, call);
  }
  if (data instanceof RDD) return new RecordSurvey(new RddPartitions(data, call));
  if (typeof data === "object" && data !== null && Symbol.iterator in data) {
    return new RecordSurvey(new HeldPartition(Array.isArray(data) ? data : [...(data as Iterable<unknown>)]));
  }
  const given = inspect(data, { depth: 0, maxStringLength: 40 });
  throw new TypeError(`${call.action} needs an array, a Map, an RDD or a DataFrame, not ${given}`);
}

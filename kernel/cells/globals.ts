// The types of the names that every cell starts with. Only the type checker reads this file.

import type { DataFrame, SparkContext, SparkSession } from "../../engine/index.js";
import type { CellDisplay } from "../display/display.js";
import type { Plot } from "../plot/plot.js";

export * from "../../engine/index.js";

/** The notebook's SparkContext. It lives as long as the kernel, and so does what it has cached. */
export declare const sc: SparkContext;

/** The notebook's SparkSession, for DataFrames and SQL. */
export declare const spark: SparkSession;

/** What a `%%sql` cell calls: `spark.sql`, with the notebook's DataFrames as tables. */
export declare function $sql(text: string): DataFrame;

/** Shows a value as if it ended a cell. Its methods show HTML, Markdown, images and Vega-Lite charts. */
export declare const display: CellDisplay;

/** Charts of an array, a Map, an RDD or a DataFrame, which are counted or binned where the rows are. */
export declare const plot: Plot;

/** Asks the user for a line of text, and waits for it. With `password`, the text is hidden as it is typed. */
export declare function prompt(message?: string, options?: { password?: boolean }): string;

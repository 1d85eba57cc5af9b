/** Some records, encoded. Batches are what is cached, shuffled, spilled and sent between processes. */
export type Batch = Uint8Array;

import type { FileStatus } from "../io/file-system.js";
import type { Source, Split } from "../io/source.js";
import { hasCompressedName } from "../io/text/input.js";
import { sliceBounds } from "../plan/partitions.js";
import type { NodeBody } from "../plan/plan.js";
import type { LineageContext, RunJob } from "./context.js";
import { Lineage, type Recipe, type Shipped } from "./lineage.js";
import type { WatchedFiles } from "./versions.js";

/** The recipe of an RDD that reads files. When they change, the new splits are dealt to the same partitions. */
export class FileInput implements Recipe, WatchedFiles {
  readonly edges = [];
  readonly files = this;
  #listing: { signature: string; files: FileStatus[] } | { signature: string; error: unknown } | undefined;
  #version = 0;
  #planned: Split[] | undefined;
  #surveying: Promise<Split[]> | undefined;
  #partitions: Split[][] = [];
  #preparedVersion = 0;

  constructor(
    private readonly context: LineageContext,
    private readonly source: Source,
    private readonly minPartitions: number | undefined,
    readonly shipped: readonly Shipped[],
  ) {}

  get description(): string {
    return this.source.description;
  }

  get isPlainText(): boolean {
    return this.#planned?.every(({ format, path }) => format === "text" && !hasCompressedName(path)) ?? false;
  }

  currentVersion(): number {
    const before = this.#listing?.signature;
    try {
      const files = this.source.list(this.context.fileSystem);
      this.#listing = { files, signature: JSON.stringify(files) };
    } catch (error) {
      // A whole cache outlives its files, so this matters only to a job that has to read them.
      this.#listing = { error, signature: "" };
    }
    if (this.#listing.signature !== before) {
      this.#version++;
      this.#planned = undefined;
      this.#surveying = undefined;
    }
    return this.#version;
  }

  plannedSplits(): Split[] {
    return this.#plan();
  }

  countPartitions(): number {
    this.currentVersion();
    return this.#plan().length;
  }

  async prepare(self: Lineage, runJob: RunJob): Promise<void> {
    const version = this.#version;
    if (this.#preparedVersion === version) return;
    this.#surveying ??= this.#survey(self, this.#plan(), runJob);
    const splits = await this.#surveying.catch((error) => {
      this.#surveying = undefined;
      throw error;
    });
    const { numPartitions } = self;
    if (numPartitions === 0 && splits.length > 0) {
      throw new Error(
        `${this.description} was empty when it was first read. Call ${self.operator} again to see its data.`,
      );
    }
    this.#partitions = Array.from({ length: numPartitions }, (_, i) =>
      splits.slice(...sliceBounds(splits.length, numPartitions, i)),
    );
    this.#preparedVersion = version;
  }

  body(): NodeBody {
    return { kind: "source", splits: this.#partitions };
  }

  #plan(): Split[] {
    const listing = this.#listing;
    if (!listing || "error" in listing) throw listing?.error;
    const { fileSystem, defaultParallelism, recall } = this.context;
    this.#planned ??= this.source.plan(fileSystem, listing.files, this.minPartitions ?? defaultParallelism, recall);
    return this.#planned;
  }

  async #survey(self: Lineage, splits: Split[], runJob: RunJob): Promise<Split[]> {
    const survey = this.source.survey?.(splits);
    if (!survey) return splits;
    const { operator, site } = self;
    const scan = new Lineage(
      this.context,
      { operator: `${operator} scan`, site, detail: this.description, internal: true },
      {
        edges: [],
        countPartitions: () => survey.splits.length,
        body: () => ({ kind: "source", splits: survey.splits.map((split) => [split]) }),
      },
    );
    return survey.resolve(await runJob(scan, { action: operator, site }, { action: { kind: "collect" } }));
  }
}

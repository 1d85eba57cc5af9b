import type { EventBus, Folder } from "../../plan/event-bus.js";
import type { EngineEvent, EventOf, StageInfo } from "../../plan/events.js";
import { takeOut } from "../../util/collections.js";
import { Recent } from "../../values/recent.js";
import type { Cache } from "../cache.js";
import type { CacheCatalog } from "../catalog.js";
import { Pace } from "./pace.js";
import { originKey, RddCosts } from "./rdd-costs.js";
import { WHOLE_QUERY } from "./savings.js";
import { type Books, StageCosts, type StageOwner } from "./stage-costs.js";
import type { Redone } from "./task-costs.js";
import { CacheTrace } from "./trace.js";

const MOST_PACES = 500;

interface RunningJob extends StageOwner {
  readonly stages: Map<number, { readonly costs: StageCosts; readonly shuffle: number | null; isRunning: boolean }>;
}

/** Measures what RDDs and caches cost, from the engine's events. Let the bus catch up before reading it. */
export class CostLedger implements Folder {
  readonly trace = new CacheTrace();
  readonly #rdds = new Map<number, RddCosts>();
  readonly #jobs: RunningJob[] = [];
  /** The shuffles whose map output has been whole, so that writing it again is recovery. */
  readonly #written = new Set<number>();
  readonly #redone: Redone = { partitions: 0, mapTasks: 0, ms: 0 };
  /** By the fingerprint of an RDD, or the key of a query. */
  readonly #paces = new Recent<string, Pace>(MOST_PACES);
  readonly #books: Books = { redone: this.#redone, trace: this.trace, hasChangedCapture: false, hasTimedRun: false };
  #latestJob = -1;

  constructor(
    bus: EventBus,
    readonly catalog: CacheCatalog,
  ) {
    bus.addFolder(this);
  }

  /** An RDD that was released has no past here. */
  rdd(id: number): RddCosts {
    return this.find(id) ?? new RddCosts(id, `RDD ${id}`, []);
  }

  find(id: number): RddCosts | undefined {
    return this.#rdds.get(id);
  }

  /** A stage of a running job. */
  stage(job: number, stage: number): StageCosts | undefined {
    return this.#job(job)?.stages.get(stage)?.costs;
  }

  /** What faults have cost since the last call. */
  takeRedone(): Redone {
    const redone = { ...this.#redone };
    Object.assign(this.#redone, { partitions: 0, mapTasks: 0, ms: 0 });
    return redone;
  }

  /** Whether a task has changed a captured value since the last call. */
  takeChangedCaptures(): boolean {
    const { hasChangedCapture } = this.#books;
    this.#books.hasChangedCapture = false;
    return hasChangedCapture;
  }

  /** Whether a task has cached or repeated work since the last call, and so told the pace of equal work. */
  takeTimedRuns(): boolean {
    const { hasTimedRun } = this.#books;
    this.#books.hasTimedRun = false;
    return hasTimedRun;
  }

  fold(event: EngineEvent, time: number): void {
    switch (event.type) {
      case "taskEnded":
        if (event.outcome === "succeeded") this.stage(event.job, event.stage)?.add(event, time);
        return;
      case "jobStarted":
        this.#jobs.push({ started: event, cell: this.catalog.cell, stages: new Map() });
        this.#latestJob = event.job;
        return;
      case "stagesPlanned":
        for (const stage of event.stages) this.#plan(event.job, stage, false);
        return;
      case "stageStarted":
        this.#plan(event.job, event.stage, true);
        return;
      case "stageEnded":
        this.#endStage(event, time);
        return;
      case "jobEnded":
        this.#endJob(event.job, time);
        return;
      case "blockEvicted":
        this.catalog.get(event.rdd)?.use.evicted(event, this.#latestJob);
        return;
      case "blocksMoved":
        this.#move(event);
        return;
      case "workReused":
        if (event.what === "result") this.#spare(this.rdd(event.rdd));
        return;
      case "queryMeasured":
        this.#priceQuery(event);
        return;
      case "executorLost": {
        const lost = this.catalog.blocksOn(event.executor);
        const blocks = lost.flatMap(({ rdd, partition }) => this.catalog.get(rdd)?.use.costOf(partition) ?? []);
        this.trace.add({ kind: "dropped", blocks, isForGood: false });
        return;
      }
      case "backendStopped":
        this.trace.clear();
        for (const rdd of this.#rdds.values()) rdd.forgetWork();
        this.#written.clear();
        return;
      default:
        this.#followLineage(event);
    }
  }

  #followLineage(event: EngineEvent): void {
    switch (event.type) {
      case "rddCreated":
        this.#create(event);
        return;
      case "rddPartitioned":
        this.rdd(event.rdd).numPartitions = event.numPartitions;
        return;
      case "rddFingerprinted":
        if (!event.hasObstacle) this.rdd(event.rdd).fingerprint = event.fingerprint;
        this.rdd(event.rdd).pace.join(this.#pace(event.fingerprint));
        return;
      case "rddBound":
        this.rdd(event.rdd).variable = event.variable;
        return;
      case "rddPersisted":
        this.#persist(this.rdd(event.rdd));
        return;
      case "rddUnpersisted":
        this.#unpersist(event);
        return;
      case "rddCheckpointMarked":
        this.rdd(event.rdd).isMarkedForCheckpoint = true;
        return;
      case "rddCheckpointed":
        this.rdd(event.rdd).parents = [];
        return;
      case "shuffleRenewed":
        // A source file has changed, so what they compute next is new data.
        for (const rdd of this.rdd(event.rdd).ancestry()) rdd.forgetWork();
        return;
      case "released":
        for (const id of event.rdds) this.#release(id);
        for (const shuffle of event.shuffles) this.#written.delete(shuffle);
    }
  }

  #create({ rdd: id, operator, internal, site, parents, numPartitions }: EventOf<"rddCreated">): void {
    const edges = parents.map(({ rdd, shuffle }) => ({ rdd: this.rdd(rdd), isNarrow: shuffle === null }));
    const rdd = new RddCosts(id, originKey(internal ? `in ${operator}` : operator, site), edges);
    rdd.numPartitions = numPartitions ?? null;
    this.#rdds.set(id, rdd);
  }

  #persist(rdd: RddCosts): void {
    const cache = this.catalog.get(rdd.id) ?? null;
    const isRelevelled = cache?.owner === "user" && rdd.usersCache?.ended && !rdd.usersCache.level.equals(cache.level);
    if (isRelevelled) rdd.phase = "relevelled";
    rdd.cache = cache;
    if (cache) this.trace.add({ kind: "owned", blocks: cache.use.costs, isAutomatic: cache.owner !== "user" });
  }

  #unpersist({ rdd, site }: EventOf<"rddUnpersisted">): void {
    if (site) Object.assign(this.rdd(rdd), { phase: "unpersisted", unpersistedAt: site });
    const cache = this.catalog.get(rdd);
    const blocks = cache?.use.costs.filter((block) => block.cache === cache) ?? [];
    this.trace.add({ kind: "dropped", blocks, isForGood: true });
  }

  #move({ from, to }: EventOf<"blocksMoved">): void {
    const [blocks = [], taker] = [this.catalog.get(from)?.use.costs, this.catalog.get(to)];
    if (!taker) return;
    for (const block of blocks) block.cache = taker;
    this.trace.add({ kind: "owned", blocks, isAutomatic: taker.owner !== "user" });
  }

  #spare(root: RddCosts): void {
    const reached = new Set([root]);
    const caches: Cache[] = [];
    for (const { persisted, parents } of reached) {
      if (persisted?.owner === "user") caches.push(persisted);
      else for (const { rdd, isNarrow } of parents) if (isNarrow) reached.add(rdd);
    }
    const blocks = caches.flatMap(({ kind, use }) => (kind === "rdd" ? use.costs : []));
    this.trace.add({ kind: "spared", job: this.#latestJob + 1, blocks });
  }

  #priceQuery({ key, ms, hits }: EventOf<"queryMeasured">): void {
    if (hits.length === 0) this.#pace(key).note(0, { ms, ...WHOLE_QUERY });
    // Runs without any cache cannot tell what each of several saved.
    const uncached = hits.length === 1 ? this.#pace(key) : new Pace();
    for (const { rdd, savedMs, isRough } of hits) {
      this.catalog.get(rdd)?.use.querySavings.hit(uncached, ms, { ms: savedMs, isRough });
    }
  }

  #pace(key: string): Pace {
    return this.#paces.obtain(key, () => new Pace());
  }

  #release(id: number): void {
    const rdd = this.rdd(id);
    rdd.variable = null;
    rdd.forgetPartitions();
    this.#rdds.delete(id);
  }

  #job(id: number): RunningJob | undefined {
    return this.#jobs.find(({ started }) => started.job === id);
  }

  #plan(jobId: number, { id, shuffle, rdds, skipped }: StageInfo, starts: boolean): void {
    const job = this.#job(jobId);
    if (!job) return;
    const stage = job.stages.get(id) ?? {
      costs: new StageCosts(job, shuffle === null, this.#books),
      shuffle,
      isRunning: false,
    };
    job.stages.set(id, stage);
    for (const rdd of rdds) stage.costs.include(this.rdd(rdd));
    if (skipped === "shuffle" && shuffle !== null) this.#written.add(shuffle);
    if (!starts) return;
    stage.isRunning = true;
    stage.costs.begin(shuffle !== null && this.#written.has(shuffle));
  }

  #endStage({ job, stage: id, outcome }: EventOf<"stageEnded">, time: number): void {
    const stage = this.#job(job)?.stages.get(id);
    if (!stage) return;
    stage.isRunning = false;
    stage.costs.finish(time);
    if (outcome === "succeeded" && stage.shuffle !== null) this.#written.add(stage.shuffle);
  }

  #endJob(id: number, time: number): void {
    const job = takeOut(this.#jobs, ({ started }) => started.job === id);
    for (const { costs, isRunning } of job?.stages.values() ?? []) if (isRunning) costs.finish(time);
  }
}

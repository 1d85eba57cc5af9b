import type { EngineEvent, EventOf } from "./events.js";

export type EventType = EngineEvent["type"];

export type Listener<Type extends EventType = EventType> = (event: EventOf<Type>, time: number) => void;

/** Sums events up. It hears of them late and many at a time, which keeps that work out of the way of jobs. */
export interface Folder {
  fold(event: EngineEvent, time: number): void;
  /** Called once no event is waiting. */
  caughtUp?(): void;
}

/** Enough for folding to run from the CPU's cache, and few enough that it takes a few milliseconds. */
const MOST_QUEUED = 4096;
/** The events of a long lineage are large, and slow to come, so this bounds what they hold. */
const LONGEST_WAIT_MS = 500;

const { timeOrigin } = performance;

/** Hands each event to its listeners at once, and to the folders when something is asked of them. */
export class EventBus {
  readonly #listeners = new Map<Listener, readonly EventType[] | undefined>();
  readonly #listenersByType = new Map<EventType, Listener[]>();
  readonly #folders: Folder[] = [];
  readonly #queue: EngineEvent[] = [];
  readonly #times = new Float64Array(MOST_QUEUED);
  /** How many of the queue are folded already, since an interrupt can stop that half way. */
  #folded = 0;

  post(event: EngineEvent, time: number = timeOrigin + performance.now()): void {
    const queue = this.#queue;
    if (queue.length === MOST_QUEUED || time - this.#times[0] > LONGEST_WAIT_MS) this.catchUp();
    this.#times[queue.length] = time;
    queue.push(event);
    for (const listener of this.#listenersOf(event.type)) listener(event, time);
  }

  /** With no `types` the listener hears of all. Gives the function that removes it. */
  subscribe<Type extends EventType>(listener: Listener<Type>, types?: readonly Type[]): () => void {
    const added = listener as unknown as Listener;
    this.#listeners.set(added, types);
    this.#listenersByType.clear();
    return () => {
      this.#listeners.delete(added);
      this.#listenersByType.clear();
    };
  }

  hasListenerFor(type: EventType): boolean {
    return this.#listenersOf(type).length > 0;
  }

  /** A folder gets each event after those that were added before it. */
  addFolder(folder: Folder): void {
    this.#folders.push(folder);
  }

  /** Folds the events that are waiting. */
  catchUp(): void {
    if (this.#queue.length === 0) return;
    while (this.#folded < this.#queue.length) {
      const next = this.#folded++;
      for (const folder of this.#folders) folder.fold(this.#queue[next], this.#times[next]);
    }
    this.#queue.length = 0;
    this.#folded = 0;
    for (const folder of this.#folders) folder.caughtUp?.();
  }

  #listenersOf(type: EventType): readonly Listener[] {
    let listeners = this.#listenersByType.get(type);
    if (!listeners) {
      listeners = [...this.#listeners].flatMap(([listener, types]) => (!types || types.includes(type) ? listener : []));
      this.#listenersByType.set(type, listeners);
    }
    return listeners;
  }
}

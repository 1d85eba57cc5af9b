import type { EngineEvent, EventOf } from "../plan/events.js";

export type EventType = EngineEvent["type"];

export type Listener<Type extends EventType = EventType> = (event: EventOf<Type>, time: number) => void;

/** Who hears of which events. */
export class Listeners {
  readonly #types = new Map<Listener, readonly EventType[] | undefined>();
  readonly #byType = new Map<EventType, Listener[]>();

  get size(): number {
    return this.#types.size;
  }

  /** With no `types` it hears of all. Gives the function that removes it. */
  add<Type extends EventType>(listener: Listener<Type>, types?: readonly Type[]): () => void {
    const added = listener as unknown as Listener;
    this.#types.set(added, types);
    this.#byType.clear();
    return () => {
      this.#types.delete(added);
      this.#byType.clear();
    };
  }

  of(type: EventType): readonly Listener[] {
    let listeners = this.#byType.get(type);
    if (!listeners) {
      listeners = [...this.#types].flatMap(([listener, types]) => (!types || types.includes(type) ? [listener] : []));
      this.#byType.set(type, listeners);
    }
    return listeners;
  }
}

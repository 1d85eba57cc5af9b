import { bytesOf } from "../values/value-bytes.js";

/**
 * The shallow contents of some objects, to tell later whether one has changed. Comparing is several times cheaper
 * than decoding them again, and unlike freezing it leaves the user's code at full speed.
 */
export class Snapshot {
  private readonly contents: unknown[] = [];

  /** The getters of `withAccessors` are not run. `sources` has bytes that need no copy, since they never change. */
  constructor(
    private readonly objects: readonly object[],
    private readonly withAccessors: ReadonlySet<object>,
    sources: ReadonlyMap<object, Uint8Array>,
  ) {
    const keep = (item: unknown): boolean => this.contents.push(item) > 0;
    for (const object of objects) {
      if (Array.isArray(object)) keep(Array.prototype.slice.call(object));
      else if (isBinary(object)) keep(sources.get(object) ?? bytesOf(object).slice());
      else this.everyItem(object, keep);
    }
  }

  firstChanged(): object | undefined {
    const { contents } = this;
    let position = 0;
    const matches = (item: unknown): boolean => Object.is(item, contents[position++]);
    return this.objects.find((object) => {
      if (Array.isArray(object)) return !sameElements(object, contents[position++] as unknown[]);
      if (!isBinary(object)) return !this.everyItem(object, matches);
      const before = contents[position++] as Uint8Array;
      return object.byteLength !== before.length || Buffer.compare(bytesOf(object), before) !== 0;
    });
  }

  private everyItem(object: object, accept: (item: unknown) => boolean): boolean {
    if (object instanceof Map || object instanceof Set) {
      if (!accept(object.size)) return false;
      for (const key of object.keys()) if (!accept(key)) return false;
      if (object instanceof Map) for (const value of object.values()) if (!accept(value)) return false;
    } else if (object instanceof Date && !accept(object.getTime())) return false;

    const careful = this.withAccessors.has(object);
    for (const key in object) {
      if (!Object.hasOwn(object, key)) continue;
      const value = careful ? Object.getOwnPropertyDescriptor(object, key)?.value : object[key as keyof object];
      if (!accept(key) || !accept(value)) return false;
    }
    // No key is null, so this marks the end of the keys.
    return accept(null);
  }
}

function isBinary(object: object): object is ArrayBuffer | ArrayBufferView {
  return ArrayBuffer.isView(object) || object instanceof ArrayBuffer;
}

function sameElements(now: readonly unknown[], before: readonly unknown[]): boolean {
  if (now.length !== before.length) return false;
  for (let i = 0; i < now.length; i++) if (now[i] !== before[i] && !Object.is(now[i], before[i])) return false;
  return true;
}

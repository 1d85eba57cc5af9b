// Strings that repeat are stored once each, with a column of indexes.

/** The search goes on while it has found this many strings, beyond one for every two values so far. */
const SPARE_ENTRIES = 64;
const NO_INDEXES = new Int32Array(0);

/** By `guessSlot`, the index of the last string that was looked up. A guess that is right spares a search. */
const guesses = new Int32Array(2048);

function guessSlot(text: string): number {
  const { length } = text;
  if (length === 0) return 0;
  const ends = text.charCodeAt(0) * 961 + text.charCodeAt(length - 1);
  return Math.imul(ends + text.charCodeAt(length >> 1) * 31 + (length << 17), 0x9e3779b1) >>> 21;
}

export class DictionaryBuilder {
  /** The distinct strings, in the order met. */
  readonly entries: string[] = [];
  readonly #seen = new Map<string, number>();
  #indexes = NO_INDEXES;
  #count = 0;

  get indexes(): Int32Array {
    return this.#indexes.subarray(0, this.#count);
  }

  /** Whether the strings repeat enough to pay for it. */
  get isWorthwhile(): boolean {
    return this.entries.length <= this.#count / 2;
  }

  /** Gives false, and indexes none of the values, if so few strings have repeated that the search should end. */
  addAll(values: readonly string[]): boolean {
    const { entries } = this;
    const start = this.#count;
    const indexes = this.#withRoomFor(start + values.length);
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      const slot = guessSlot(value);
      let index = guesses[slot];
      if (index >= entries.length || entries[index] !== value) {
        index = this.#seen.get(value) ?? entries.length;
        if (index === entries.length) {
          if (index > SPARE_ENTRIES + (start + i) / 2) return false;
          this.#seen.set(value, index);
          entries.push(value);
        }
        guesses[slot] = index;
      }
      indexes[start + i] = index;
    }
    this.#count += values.length;
    return true;
  }

  #withRoomFor(count: number): Int32Array {
    if (count > this.#indexes.length) {
      const larger = new Int32Array(4 * count);
      larger.set(this.#indexes);
      this.#indexes = larger;
    }
    return this.#indexes;
  }
}

/** The entries of a dictionary are shared if each is used this many times on average. */
const WORTH_SHARING = 4;
const LONGEST_SHARED = 64;
const MOST_SHARED = 1 << 14;
const sharedStrings = new Map<string, string>();

/** The one copy that V8 keeps of a property's name or a literal. Two such are compared by their addresses alone. */
function shared(text: string): string {
  if (text.length > LONGEST_SHARED) return text;
  let known = sharedStrings.get(text);
  if (known === undefined) {
    if (sharedStrings.size === MOST_SHARED) sharedStrings.clear();
    const holder = Object.create(null);
    holder[text] = null;
    [known] = Object.keys(holder);
    sharedStrings.set(known, known);
  }
  return known;
}

/** The entries of a dictionary for so many values, as strings that are quick to compare. */
export const sharedEntries = (entries: string[], values: number): string[] =>
  entries.length * WORTH_SHARING <= values ? entries.map(shared) : entries;

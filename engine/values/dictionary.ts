// Strings that repeat are stored once each, with a column of indexes.

const FEWEST_VALUES = 32;
/** The search goes on while it has found this many strings, beyond one for every two values so far. */
const SPARE_ENTRIES = 64;

/** By `guessSlot`, the index of the last string that was looked up. A guess that is right spares a search. */
const guesses = new Int32Array(2048);

function guessSlot(text: string): number {
  const { length } = text;
  if (length === 0) return 0;
  const ends = text.charCodeAt(0) * 961 + text.charCodeAt(length - 1);
  return Math.imul(ends + text.charCodeAt(length >> 1) * 31 + (length << 17), 0x9e3779b1) >>> 21;
}

/** Null, and early, unless the strings repeat enough to pay for a dictionary. */
export function dictionaryOf(values: readonly string[]): { strings: string[]; indexes: Int32Array } | null {
  if (values.length < FEWEST_VALUES) return null;
  const indexes = new Int32Array(values.length);
  const strings = fillIndexes(values, indexes);
  return strings && strings.length <= values.length / 2 ? { strings, indexes } : null;
}

/** Gives the distinct strings. Nothing follows its loop, since V8 compiles a running loop knowing nothing of what does. */
function fillIndexes(values: readonly string[], indexes: Int32Array): string[] | null {
  const seen = new Map<string, number>();
  const strings: string[] = [];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    const slot = guessSlot(value);
    let index = guesses[slot];
    if (index >= strings.length || strings[index] !== value) {
      index = seen.get(value) ?? strings.length;
      if (index === strings.length) {
        if (index > SPARE_ENTRIES + i / 2) return null;
        seen.set(value, index);
        strings.push(value);
      }
      guesses[slot] = index;
    }
    indexes[i] = index;
  }
  return strings;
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

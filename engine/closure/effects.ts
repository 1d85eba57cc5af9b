// What a function may do to the records that it meets. A task copies records only where this says that it must.

export interface Effects {
  /** It may change an object that it has not just made, or keep one for a later call. */
  readonly mutates: boolean;
  /** It may give or change an object that it captured. */
  readonly usesCaptured: boolean;
  /** It changes no argument, and gives only primitives and objects that it has just made. */
  readonly givesNew: boolean;
  /** The same, except that it may change and give its first argument, as a reducer does with its total. */
  readonly absorbs: boolean;
}

export const NO_EFFECTS: Effects = { mutates: false, usesCaptured: false, givesNew: true, absorbs: true };

/** For a function that may give its argument as a part of its result. */
export const HANDS_ON: Effects = { ...NO_EFFECTS, givesNew: false, absorbs: false };

/** For code that is not read, such as a module's. */
export const ANY_EFFECTS: Effects = { mutates: true, usesCaptured: true, givesNew: false, absorbs: false };

/** The effects of some functions that may call each other. */
export function jointEffects(parts: readonly Effects[]): Effects {
  return {
    mutates: parts.some((part) => part.mutates),
    usesCaptured: parts.some((part) => part.usesCaptured),
    givesNew: parts.every((part) => part.givesNew),
    absorbs: parts.every((part) => part.absorbs),
  };
}

export const DAY_MILLIS = 86_400_000;

/** An executor wraps the global `Date` to hear of the clock being read. The engine's hot code skips that wrapper. */
export const NativeDate = Date;

export const isDate = (value: unknown): value is Date => value instanceof NativeDate;

/** `Number(date)`, without the search for a way to convert it. */
export const timeOf = (date: Date): number => (date.constructor === Date ? date.getTime() : Number(date));

/** `Array.prototype.flat` is many times slower on long arrays. */
export function concatenate<T>(arrays: readonly (readonly T[])[]): T[] {
  if (arrays.length === 1) return arrays[0] as T[];
  const all: T[] = [];
  for (const array of arrays) for (let i = 0; i < array.length; i++) all.push(array[i]);
  return all;
}

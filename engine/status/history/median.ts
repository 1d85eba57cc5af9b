/** The middle value, or the lower of the two in the middle. It sorts `values`. */
export function lowerMedian(values: number[]): number {
  return values.sort((a, b) => a - b)[(values.length - 1) >> 1];
}

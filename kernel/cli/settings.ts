/** Reads `--conf K=V` arguments. */
export function parseSettings(pairs: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const split = pair.indexOf("=");
      if (split < 1) throw new Error("--conf takes KEY=VALUE, such as --conf spark.master=local[2]");
      return [pair.slice(0, split), pair.slice(split + 1)];
    }),
  );
}

export const ms = (value: number) => `${value < 10 ? value.toFixed(2) : Math.round(value).toLocaleString("en")} ms`;
export const megabytes = (bytes: number) => `${Math.round(bytes / 1e6).toLocaleString("en")} MB`;
export const times = (ratio: number) => `${ratio.toFixed(ratio < 1 ? 2 : 1)}x`;
export const geometricMean = (ratios: number[]) =>
  Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);

/** Prints rows as a Markdown table. */
export function table(rows: Record<string, unknown>[]) {
  const columns = Object.keys(rows[0]);
  const lines = [columns, columns.map(() => "---"), ...rows.map(Object.values)];
  console.log(`${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}

/** A time means nothing unless the answer is the same. */
export function checkAgreement(workload: string, answers: Record<string, number | undefined>) {
  const [first, ...others] = Object.values(answers).map(Number);
  if (others.every((answer) => Math.abs(answer - first) <= 1e-9 * Math.abs(first))) return;
  throw new Error(`The answers to ${workload} differ: ${JSON.stringify(answers)}`);
}

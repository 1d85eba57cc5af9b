// Figures in words. A figure that is not known reads "unknown".

import { relative } from "node:path";

const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB"];

function rounded(value: number): string {
  return value < 9.95 ? value.toFixed(1) : value.toFixed(0);
}

/** Such as "512 B", "1.5 KB" or "48 MB". Units are powers of 1,024, as in Spark's settings. */
export function formatBytes(bytes: number | null): string {
  if (bytes === null) return "unknown";
  let value = bytes;
  let unit = 0;
  for (; value >= 1023.5 && unit < BYTE_UNITS.length - 1; unit++) value /= 1024;
  return `${unit === 0 ? Math.round(value) : rounded(value)} ${BYTE_UNITS[unit]}`;
}

/** Such as "<1 ms", "340 ms", "1.2 s" or "3 min 5 s". */
export function formatDuration(ms: number | null): string {
  if (ms === null) return "unknown";
  if (ms > 0 && ms < 1) return "<1 ms";
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${rounded(ms / 1000)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** Such as "12,000", or with a noun "1 task" and "12,000 tasks". */
export function formatCount(count: number | null, noun?: string, plural = `${noun}s`): string {
  const figure = count === null ? "unknown" : Math.round(count).toLocaleString("en-US");
  return noun === undefined ? figure : `${figure} ${count === 1 ? noun : plural}`;
}

/** Makes each local path of a list relative where that is shorter, which keeps home folders out of saved notebooks. */
export function shortenPaths(paths: string): string {
  return paths.replace(/(?<=^|,)(?:file:\/\/)?(\/[^,]*)/g, (given, path: string) => {
    const nearby = relative(".", path) || ".";
    return nearby.length < given.length ? nearby : given;
  });
}

import type { HistoryRequest } from "./messages.js";

const CAPACITY = 1000;
const SESSION = 1;

interface Entry {
  readonly count: number;
  readonly code: string;
  readonly result: string | null;
}

type Row = [session: number, count: number, code: string | [code: string, result: string | null]];

/** The latest cells of this kernel. Nothing is kept on disk, since cells may hold secrets. */
export class InputHistory {
  readonly #entries: Entry[] = [];

  add(entry: Entry): void {
    if (this.#entries.push(entry) > CAPACITY) this.#entries.shift();
  }

  query(request: HistoryRequest): Row[] {
    const entries = this.#select(request);
    const latest = entries.slice(Math.max(0, entries.length - (request.n ?? entries.length)));
    return latest.map(({ count, code, result }) => [SESSION, count, request.output ? [code, result] : code]);
  }

  #select({ hist_access_type, session, start, stop, pattern, unique }: HistoryRequest): Entry[] {
    if (hist_access_type === "range") {
      // Session 0 means the current one.
      if (session && session !== SESSION) return [];
      return this.#entries.filter(({ count }) => count >= (start ?? 0) && (!stop || count < stop));
    }
    if (hist_access_type !== "search") return this.#entries;
    const glob = globToRegExp(pattern ?? "*");
    const found = this.#entries.filter(({ code }) => glob.test(code));
    const lastRun = new Map(found.map((entry) => [entry.code, entry]));
    return unique ? found.filter((entry) => lastRun.get(entry.code) === entry) : found;
  }
}

function globToRegExp(glob: string): RegExp {
  const escaped = glob.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
  return new RegExp(`^${escaped.replaceAll("?", ".").replace(/\*+/g, ".*")}$`, "su");
}

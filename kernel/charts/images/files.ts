// What a chart may load while the kernel draws it. A spec may have come from anywhere, and its image is saved.

import { readFile } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import type { Loader } from "vega";
import { ChartError } from "../chart-error.js";

export interface ChartFiles {
  /** The notebook's folder. */
  readonly folder: string;
  /** Hides the secrets in a file's text. */
  mask(text: string): string;
}

const HAS_HOST_OR_SCHEME = /^([a-z][a-z\d+.-]*:|\/)/i;

/** Reads data from the notebook's folder and below, as JupyterLab would for the chart. It makes no request. */
export class FolderLoader {
  /** The text of each file that was read, by its URL. */
  readonly texts = new Map<string, string>();
  /** The first thing that only a viewer may load. */
  refused: string | undefined;
  /** Vega passes over a file that fails to load, and draws no marks. */
  failure: ChartError | undefined;

  constructor(private readonly files: ChartFiles) {}

  forVega(): Loader {
    const refuse = async (url: string, options?: { context?: string }): Promise<never> => {
      if (options?.context !== "href") this.refused ??= url;
      throw new Error("The kernel does not load this for a chart");
    };
    const load = (url: string): Promise<string> => (this.#isInFolder(url) ? this.#read(url) : refuse(url));
    return { load, sanitize: refuse, http: refuse, file: refuse } as Loader;
  }

  #pathOf(url: string): string {
    return resolve(this.files.folder, decodePercents(url));
  }

  #isInFolder(url: string): boolean {
    const path = relative(this.files.folder, this.#pathOf(url));
    return !HAS_HOST_OR_SCHEME.test(url) && !isAbsolute(path) && path.split(sep)[0] !== "..";
  }

  async #read(url: string): Promise<string> {
    try {
      const text = this.files.mask(new TextDecoder().decode(await readFile(this.#pathOf(url))));
      this.texts.set(url, text);
      return text;
    } catch (error) {
      this.failure ??= new ChartError(`The chart's data, ${url}, cannot be read: ${(error as Error).message}`);
      throw error;
    }
  }
}

import type { FrontEnd } from "./front-end.js";
import { type CellOutput, type DisplayOptions, METADATA, type MimeBundle } from "./language.js";
import type { Content, Request } from "./messages.js";
import { toJson } from "./wire.js";

/** What one cell may show. Clearing the cell's output starts the count again. */
export const OUTPUT_LIMITS = { textCharacters: 8_000_000, displayCharacters: 64_000_000, outputs: 10_000 } as const;

const NO_INPUT = "prompt() needs a front end that takes input, and this one does not. Pass the value in the code.";

/** The output of a silent request. */
export const MUTED: CellOutput = {
  stream() {},
  display() {},
  update() {},
  clear() {},
  prompt() {
    throw new Error(NO_INPUT);
  },
};

const JSON_TYPE = /^application\/(.*\+)?json$/;

/** A bundle as messages and notebook files hold it, with its metadata apart. */
export function richContent(
  { [METADATA]: own, ...forms }: MimeBundle,
  metadata: Content = {},
): { data: MimeBundle; metadata: Content } {
  return { data: asForms(forms), metadata: { ...(own as Content | undefined), ...metadata } };
}

/** nbformat allows only text under every MIME type but JSON's. */
export function asForms(bundle: MimeBundle): MimeBundle {
  const forms = Object.entries(bundle).map(([type, form]) => [type, JSON_TYPE.test(type) ? form : asText(form)]);
  return Object.fromEntries(forms);
}

function asText(form: unknown): string {
  if (ArrayBuffer.isView(form)) return Buffer.from(form.buffer, form.byteOffset, form.byteLength).toString("base64");
  if (Array.isArray(form) && form.every((line) => typeof line === "string")) return form.join("");
  const isData = Array.isArray(form) || (typeof form === "object" && form?.toString === Object.prototype.toString);
  return isData ? JSON.stringify(form) : String(form);
}

/** Publishes a cell's output, up to the limits. Past one, it says so once and the cell runs on. */
export class PublishedOutput implements CellOutput {
  #used = { textCharacters: 0, displayCharacters: 0, outputs: 0 };
  readonly #reported = new Set<keyof typeof OUTPUT_LIMITS>();
  #openStream: string | undefined;
  #ended = false;

  constructor(
    private readonly frontEnd: FrontEnd,
    private readonly request: Request<"execute_request">,
  ) {}

  stream(name: "stdout" | "stderr", text: string): void {
    const shown = text.slice(0, OUTPUT_LIMITS.textCharacters - this.#used.textCharacters);
    if (shown && (name === this.#openStream || this.#spend("outputs", 1))) {
      this.#openStream = name;
      this.#used.textCharacters += shown.length;
      this.frontEnd.stream(this.request.header, name, shown);
    }
    if (shown.length < text.length) this.#report("textCharacters");
  }

  display(data: MimeBundle, { metadata = {}, displayId }: DisplayOptions = {}): void {
    if (!this.#spend("outputs", 1)) return;
    this.#show("display_data", {
      ...richContent(data, metadata),
      transient: displayId === undefined ? {} : { display_id: displayId },
    });
  }

  /** An update replaces an output, so it only has to fit by itself. */
  update(displayId: string, data: MimeBundle, metadata: Record<string, unknown> = {}): void {
    const json = toJson({ ...richContent(data, metadata), transient: { display_id: displayId } });
    if (json.length > OUTPUT_LIMITS.displayCharacters) this.#report("displayCharacters");
    else this.frontEnd.publish(this.request.header, "update_display_data", json);
  }

  clear(wait: boolean): void {
    this.#used = { textCharacters: 0, displayCharacters: 0, outputs: 0 };
    this.#reported.clear();
    this.#openStream = undefined;
    this.frontEnd.publish(this.request.header, "clear_output", { wait });
  }

  prompt(text: string, password: boolean): string {
    if (!this.request.content.allow_stdin) throw new Error(NO_INPUT);
    if (this.#ended) throw new Error("prompt() was called after its cell ended. Await the code that calls it.");
    const answer = this.frontEnd.prompt(this.request, text, password);
    if (answer === null) throw new Error("The prompt was interrupted.");
    return answer;
  }

  /** Shows the cell's value. */
  result(count: number, data: MimeBundle): void {
    this.#show("execute_result", { execution_count: count, ...richContent(data) });
  }

  /** The front end takes no more input for this cell. */
  end(): void {
    this.#ended = true;
  }

  #show(type: string, content: object): void {
    const json = toJson(content);
    if (!this.#spend("displayCharacters", json.length)) return;
    this.#openStream = undefined;
    this.frontEnd.publish(this.request.header, type, json);
  }

  #spend(limit: keyof typeof OUTPUT_LIMITS, amount: number): boolean {
    const fits = this.#used[limit] + amount <= OUTPUT_LIMITS[limit];
    if (fits) this.#used[limit] += amount;
    else this.#report(limit);
    return fits;
  }

  #report(limit: keyof typeof OUTPUT_LIMITS): void {
    if (this.#reported.has(limit)) return;
    this.#reported.add(limit);
    const unit = {
      textCharacters: "characters of text",
      displayCharacters: "characters of rich output",
      outputs: "outputs",
    };
    const amount = `${OUTPUT_LIMITS[limit].toLocaleString("en-US")} ${unit[limit]}`;
    const notice = `\nOutput was left out: a cell shows at most ${amount}. Show less, or write it to a file.\n`;
    this.frontEnd.stream(this.request.header, "stderr", notice);
  }
}

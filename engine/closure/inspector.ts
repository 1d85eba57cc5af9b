// What only V8's inspector can tell about a value. A session on its own thread answers synchronously.

import { type Debugger, type Runtime, Session } from "node:inspector";
import { fileURLToPath } from "node:url";

export interface Script {
  readonly id: string;
  /** A path, a `node:` name, or empty for evaluated code. */
  readonly file: string;
  /** Where the text starts in the coordinates that stack traces use, counted from 0. */
  readonly startLine: number;
  readonly startColumn: number;
}

export interface FunctionLocation {
  readonly script: Script;
  /** Counted from 0. */
  readonly line: number;
  readonly column: number;
}

export type Scope = Record<string, unknown>;

/** Where a function was defined, and what it can see now. */
export interface Surroundings {
  /** Null for a native or bound function. */
  readonly location: FunctionLocation | null;
  /** Innermost first, without the global object. */
  readonly scopes: readonly Scope[];
}

interface Properties extends Runtime.GetPropertiesReturnType {
  readonly privateProperties?: readonly { readonly name: string; readonly value?: Runtime.RemoteObject }[];
}

const OBJECT_GROUP = "kindling";
/** Forgetting scripts is safe, since the debugger can list the live ones again. */
const MAX_SCRIPTS = 2000;

/** Values cross between this code and the inspector through this object, so that nothing is serialized. */
const mailbox: { value?: unknown } = {};
let mailboxId: string | undefined;
let session: Session | undefined;
let scripts = new Map<string, Script>();

function post<T>(method: string, parameters: object = {}): T {
  if (!session) {
    session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => remember(params));
  }
  let answer: { error: Error | null; result: unknown } | undefined;
  session.post(method, parameters, (error, result) => {
    answer = { error, result };
  });
  if (!answer || answer.error) throw answer?.error ?? new Error(`The inspector did not answer ${method}`);
  return answer.result as T;
}

function remember({ scriptId, url, startLine, startColumn }: Debugger.ScriptParsedEventDataType): void {
  const file = url.startsWith("file:") ? fileURLToPath(url) : url;
  scripts.set(scriptId, { id: scriptId, file, startLine, startColumn });
}

function openMailbox(): string {
  if (mailboxId === undefined) {
    const key = Symbol.for("kindling.mailbox");
    Reflect.set(globalThis, key, mailbox);
    const expression = 'globalThis[Symbol.for("kindling.mailbox")]';
    mailboxId = post<Runtime.EvaluateReturnType>("Runtime.evaluate", { expression }).result.objectId as string;
    Reflect.deleteProperty(globalThis, key);
  }
  return mailboxId;
}

/** The inspector keeps alive whatever it has named, so its names last only as long as `use`. */
function inspect<T>(value: object, use: (properties: Properties) => T): T {
  mailbox.value = value;
  try {
    const { result } = post<Runtime.CallFunctionOnReturnType>("Runtime.callFunctionOn", {
      objectId: openMailbox(),
      functionDeclaration: "function () { return this.value }",
      objectGroup: OBJECT_GROUP,
    });
    const request = { objectId: result.objectId, ownProperties: true, nonIndexedPropertiesOnly: true };
    return use(post("Runtime.getProperties", request));
  } finally {
    mailbox.value = undefined;
    post("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP });
  }
}

function slot(properties: Properties, name: string): Runtime.RemoteObject | undefined {
  return properties.internalProperties?.find((property) => property.name === name)?.value;
}

/** The real value behind the inspector's description of it. */
function fetch(remote: Runtime.RemoteObject): unknown {
  const { objectId, value, unserializableValue } = remote;
  post("Runtime.callFunctionOn", {
    objectId: openMailbox(),
    functionDeclaration: "function (value) { this.value = value }",
    arguments: [{ objectId, value, unserializableValue }],
  });
  return mailbox.value;
}

/** An enabled debugger slows the program down, so it is on only while it lists scripts or gives a text. */
function withDebugger<T>(use: () => T): T {
  scripts = new Map();
  post("Debugger.enable");
  try {
    return use();
  } finally {
    post("Debugger.disable");
  }
}

const rawLocation = (properties: Properties): Debugger.Location | undefined =>
  slot(properties, "[[FunctionLocation]]")?.value;

/** Names the script that defines `fn`. Otherwise the first closure from each new script has all scripts listed. */
export function registerScript(fn: object, file: string, lineOffset: number): void {
  if (scripts.size > MAX_SCRIPTS) scripts.clear();
  const id = inspect(fn, rawLocation)?.scriptId;
  if (id !== undefined) scripts.set(id, { id, file, startLine: lineOffset, startColumn: 0 });
}

function locationAt(raw: Debugger.Location | undefined): FunctionLocation | null {
  const script = raw && (scripts.get(raw.scriptId) ?? withDebugger(() => scripts.get(raw.scriptId)));
  return raw && script ? { script, line: raw.lineNumber, column: raw.columnNumber ?? 0 } : null;
}

/** The script of a file, if this process has run it. */
export function loadedScript(file: string): Script | undefined {
  const find = (): Script | undefined => [...scripts.values()].find((script) => script.file === file);
  return find() ?? withDebugger(find);
}

export function textOf(script: Script): string {
  return withDebugger(
    () => post<Debugger.GetScriptSourceReturnType>("Debugger.getScriptSource", { scriptId: script.id }).scriptSource,
  );
}

function scopesIn(properties: Properties): Scope[] {
  const list = slot(properties, "[[Scopes]]");
  const scopes = list ? Array.from(fetch(list) as ArrayLike<{ object: Scope }>) : [];
  return scopes.slice(0, -1).map((scope) => scope.object);
}

export function surroundingsOf(fn: object): Surroundings {
  const { raw, scopes } = inspect(fn, (properties) => ({ raw: rawLocation(properties), scopes: scopesIn(properties) }));
  return { location: locationAt(raw), scopes };
}

/** The scopes of `surroundingsOf` alone, for which no script has to be listed. */
export function scopesOf(fn: object): Scope[] {
  return inspect(fn, scopesIn);
}

/** What `bind` was given, or null if the function is not bound. */
export function boundParts(fn: object): unknown[] | null {
  return inspect(fn, (properties) => {
    const parts = ["[[TargetFunction]]", "[[BoundThis]]", "[[BoundArgs]]"].map((name) => slot(properties, name));
    return parts[0] ? parts.map((part) => fetch(part as Runtime.RemoteObject)) : null;
  });
}

/** The names of an object's #private fields, or just "#methods" if it has only those. */
export function privateMembers(object: object): string[] {
  return inspect(object, (properties) => {
    const fields = properties.privateProperties?.map((property) => property.name) ?? [];
    return fields.length === 0 && slot(properties, "[[PrivateMethods]]") ? ["#methods"] : fields;
  });
}

/** The values of an object's #private fields. */
export function privateValues(object: object): unknown[] {
  return inspect(object, ({ privateProperties = [] }) => privateProperties.map(({ value }) => value && fetch(value)));
}

import { types } from "node:util";
import type { BindingKind } from "./compiler/rewrite-cell.js";

/** The notebook's top-level names. Compiled cells know `members` as `$cell`. */
export class Scope {
  /** Plain data properties, but for imports. Only a name that is missing reaches the prototype, which behaves as the global scope. */
  readonly members: Record<string, unknown>;
  /** Assigning to a property of this initialises the name. */
  readonly initialiser: object;
  readonly provided: string[];
  /** Declared by the running code and not yet initialised, each with what it would replace. */
  readonly #pending = new Map<string, { kind: BindingKind; previous: PropertyDescriptor | undefined }>();

  /** `values` are there from the start. They are not the user's variables, though a cell may declare them again. */
  constructor(values: Record<string, unknown>) {
    const outside: ProxyHandler<object> = {
      get: (_, name) => Reflect.get(globalThis, this.#global(name)),
      set: (_, name, value) => Reflect.set(globalThis, this.#global(name), value),
    };
    this.members = Object.create(new Proxy(Object.create(null), outside));
    this.initialiser = new Proxy({}, { set: (_, name: string, value) => this.initialise(name, value) });
    this.provided = Object.keys(values);
    for (const [name, value] of Object.entries(values)) {
      Object.defineProperty(this.members, name, { value, configurable: true });
    }
  }

  has(name: string): boolean {
    return Object.hasOwn(this.members, name) || name in globalThis;
  }

  /** Read after every cell, so it leaves out imports and proxies: merely looking at one may throw. */
  variables(): [string, unknown][] {
    return Object.entries(this.members).filter(([, value]) => !types.isProxy(value));
  }

  declare(names: ReadonlyMap<string, BindingKind>): void {
    for (const [name, kind] of names) {
      const previous = Object.getOwnPropertyDescriptor(this.members, name);
      this.#pending.set(name, { kind, previous });
      if (kind === "var") this.initialise(name, previous?.value);
      else delete this.members[name];
    }
  }

  initialise(name: string, value: unknown): boolean {
    const writable = this.#pending.get(name)?.kind !== "const";
    this.#pending.delete(name);
    return Reflect.defineProperty(this.members, name, { value, writable, enumerable: true, configurable: true });
  }

  /** An import follows its module's variable. */
  link(name: string, get: () => unknown): void {
    this.#pending.delete(name);
    Object.defineProperty(this.members, name, { get, enumerable: false, configurable: true });
  }

  /** A name that was never initialised gets its old value back: a failed cell loses nothing. Gives those names. */
  settle(): string[] {
    const names = [...this.#pending.keys()];
    for (const [name, { previous }] of this.#pending) if (previous) Object.defineProperty(this.members, name, previous);
    this.#pending.clear();
    return names;
  }

  #global(name: string | symbol): string | symbol {
    if (typeof name === "symbol") return name;
    if (this.#pending.has(name)) throw new ReferenceError(`Cannot access '${name}' before initialization`);
    if (!(name in globalThis)) throw new ReferenceError(`${name} is not defined`);
    return name;
  }
}

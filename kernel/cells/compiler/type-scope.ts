// What earlier cells mean to the type checker. Each cell is a module, and imports only the names that it mentions.
// A cell's module lives as long as a name or a later module refers to it, so the work per cell stays flat.

import type { CellDeclarations, Declaration } from "./declarations.js";
import type { Standalone } from "./standalone.js";

export interface CellModule {
  readonly id: number;
  /** Its declarations alone if TypeScript could write them, and otherwise its source. */
  readonly text: string;
  readonly isSource: boolean;
  readonly uses: readonly CellModule[];
  readonly standalone?: ReadonlyMap<string, Standalone>;
}

interface Binding extends Declaration {
  readonly module: CellModule;
  /** The type of the same name as this value, or the value of the same name as this type, from an earlier cell. */
  readonly twin?: Binding;
}

/** The text that goes before a cell, and the modules that it imports. */
export interface Prelude {
  readonly text: string;
  readonly uses: readonly CellModule[];
}

const WORD = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;

const wordsOf = (code: string): Set<string> => new Set(code.match(WORD));

export const specifierOf = (module: CellModule): string => `./__cell${module.id}`;

export function referencedIds(text: string): number[] {
  return Array.from(text.matchAll(/"\.\/__cell(\d+)(?:\.[jt]s)?"/g), ([, id]) => Number(id));
}

export class TypeScope {
  /** The types of the rows of the DataFrames that variables hold now. */
  rowTypes: ReadonlyMap<string, string> = new Map();
  readonly #bindings = new Map<string, Binding>();

  /** `dataFrameType` is how a prelude names that class. */
  constructor(private readonly dataFrameType: string) {}

  has(name: string): boolean {
    return this.#bindings.has(name);
  }

  names(): string[] {
    return [...this.#bindings.keys()];
  }

  /** Brings in the names that `code` mentions. */
  prelude(code: string, declared: CellDeclarations): Prelude {
    const uses = new Set<CellModule>();
    let text = "";
    const restate = (name: string, binding: Binding | undefined): void => {
      if (!binding) return;
      uses.add(binding.module);
      text += restatement(name, binding);
    };
    const mentioned = wordsOf(code);
    for (const name of mentioned) {
      const binding = this.#bindings.get(name);
      const own = declared.names.get(name);
      if (!binding) continue;
      const standalone = binding.meaning === "both" || binding.twin ? undefined : binding.module.standalone?.get(name);
      if (own) restate(name, twinOf(own, binding));
      else if (this.rowTypes.has(name) && binding.meaning !== "both" && binding.meaning !== "type") {
        const rowType = mayChangeColumns(name, declared) ? "any" : this.rowTypes.get(name);
        text += `declare ${binding.meaning} ${name}: ${this.dataFrameType}<${rowType}>; `;
        restate(name, binding.twin);
      } else if (binding.lateBound && this.#readsRedeclared(binding, declared)) {
        // Its code is checked again, among the variables as they now are.
        text += `${binding.lateBound};`;
        restate(name, binding.twin);
        for (const word of wordsOf(binding.lateBound)) mentioned.add(word);
      } else if (standalone?.types.every((type) => !declared.names.has(type) && !this.has(type)))
        text += standalone.text;
      else if (binding.meaning === "let" || binding.twin?.meaning === "let") {
        // An import could not be assigned to.
        restate(name, binding);
        restate(name, binding.twin);
      } else {
        uses.add(binding.module);
        text += `import { ${name} } from "${specifierOf(binding.module)}"; `;
      }
    }
    return { text, uses: [...uses] };
  }

  bind(name: string, declaration: Declaration, module: CellModule): void {
    const earlier = this.#bindings.get(name);
    const twin = earlier && twinOf(declaration, earlier);
    this.#bindings.set(name, { ...declaration, module, twin: twin && { ...twin, twin: undefined } });
  }

  /** Whether a function, or one that it calls, reads a variable that has been declared again since, or is being. */
  #readsRedeclared(start: Binding, declared: CellDeclarations): boolean {
    const reached = new Set([start]);
    for (const { lateBound = "", module } of reached) {
      for (const name of wordsOf(lateBound)) {
        const binding = this.#bindings.get(name);
        if (!binding || binding.meaning === "type") continue;
        if (declared.names.has(name) || binding.module.id > module.id) return true;
        reached.add(binding);
      }
    }
    return false;
  }
}

/** After `df = df.withColumn(…)`, or the same to a `let` that starts from `df`, its columns are not what they were. */
function mayChangeColumns(name: string, { reassigned, names }: CellDeclarations): boolean {
  return reassigned.has(name) || [...reassigned].some((variable) => names.has(variable));
}

/** Declaring a type leaves a value of the same name in place, and the other way round. */
function twinOf(declaration: Declaration, earlier: Binding): Binding | undefined {
  if (declaration.meaning === "both" || earlier.meaning === "both") return undefined;
  return (declaration.meaning === "type") === (earlier.meaning === "type") ? earlier.twin : earlier;
}

function restatement(name: string, { meaning, module, typeParameters }: Binding): string {
  const original = `import("${specifierOf(module)}").${name}`;
  if (meaning !== "type") return `declare ${meaning} ${name}: typeof ${original}; `;
  const parameters = Array.from({ length: typeParameters }, (_, index) => `T${index}`);
  if (parameters.length === 0) return `type ${name} = ${original}; `;
  return `type ${name}<${parameters.map((parameter) => `${parameter} = any`)}> = ${original}<${parameters}>; `;
}

// Turns a cell's JavaScript into a function whose top-level names live on `$cell`, which all cells share.
// Code inside the user's own functions refers to nothing else of ours, since it may be shipped to executors.

import type * as Js from "acorn";
import { analyze } from "eslint-scope";
import MagicString from "magic-string";
import { childrenOf, importMeta, replace } from "./edits.js";
import { assignedName, type Context, calledMethod, contextOf, importedName, TOP_LEVEL, targetOf } from "./syntax.js";
import { parseModule } from "./transpile.js";

export type BindingKind = "const" | "let" | "var";

export interface CellImport {
  readonly specifier: string;
  /** From 1. */
  readonly line: number;
  /** There is nothing to load, and perhaps no JavaScript to load it from. */
  readonly typesOnly: boolean;
  /** `imported` is null for the whole namespace. */
  readonly names: readonly { readonly local: string; readonly imported: string | null }[];
}

export interface CompiledCode {
  /** Evaluates to `($cell) => async ($run) => value`. */
  readonly script: string;
  /** The JavaScript that it was made from. */
  readonly source: string;
  readonly declares: ReadonlyMap<string, BindingKind>;
  readonly imports: readonly CellImport[];
}

export interface CellSurroundings {
  readonly filename: string;
  /** Whether the kernel provides the name, or a cell has declared it. */
  isDeclared(name: string): boolean;
  /** The methods of an RDD. */
  readonly methods: readonly string[];
  /** The imported names that the type check found to be only types. */
  readonly importedTypes: ReadonlySet<string>;
  /** Enums and namespaces. TypeScript emits them as `var`, but they must not merge into an earlier cell's. */
  readonly containers: ReadonlySet<string>;
}

/** In Spark these wait for a job or a command before they give a DataFrame. So does a cell's top-level code. */
const WAITING_METHODS = ["toDF", "createDataFrame", "pivot", "crosstab", "sql"];

export function rewriteCell(javascript: string, surroundings: CellSurroundings): CompiledCode {
  return new CellRewriter(javascript, surroundings).rewrite();
}

class CellRewriter {
  readonly #code: MagicString;
  readonly #program: Js.Program;
  readonly #declares = new Map<string, BindingKind>();
  readonly #imports: CellImport[] = [];
  /** The identifiers that become properties, each with the object that holds it. */
  readonly #holders = new Map<object, "$cell" | "$run.init">();
  readonly #declarations = new Set<object>();
  #hoisted = "";

  constructor(
    javascript: string,
    private readonly surroundings: CellSurroundings,
  ) {
    this.#code = new MagicString(javascript);
    this.#program = parseModule(javascript);
  }

  rewrite(): CompiledCode {
    this.#findNames();
    const last = this.#program.body.findLast(
      ({ type }) => type !== "EmptyStatement" && type !== "ExportNamedDeclaration",
    );
    for (const statement of this.#program.body) {
      if (statement === last && last.type === "ExpressionStatement") this.#value(last);
      else this.#statement(statement);
    }
    const script = `"use strict"; ($cell) => async ($run) => { ${this.#hoisted}${this.#code.toString()}\n}`;
    return { script, source: this.#code.original, declares: this.#declares, imports: this.#imports };
  }

  #findNames(): void {
    const [global, module] = analyze(this.#program as never, { ecmaVersion: 2022, sourceType: "module" }).scopes;
    for (const { name, defs, identifiers, references } of module.variables) {
      const [{ type, parent }] = defs;
      const written = type === "Variable" ? (parent as Js.VariableDeclaration).kind : "let";
      const isVar = written === "var" && !this.surroundings.containers.has(name);
      this.#declares.set(name, isVar ? "var" : written === "const" || type === "ImportBinding" ? "const" : "let");
      for (const { identifier } of references) this.#holders.set(identifier, "$cell");
      if (type !== "Variable") continue;
      for (const identifier of identifiers) this.#holders.set(identifier, isVar ? "$cell" : "$run.init");
      for (const definition of defs) this.#declarations.add(definition.parent as object);
    }
    // A name that is nowhere yet may be declared by a later cell. Under `typeof` it must not throw meanwhile.
    for (const { identifier } of global.through) {
      const { name } = identifier;
      const isGlobal = name in globalThis || this.#code.original.endsWith("typeof ", identifier.range?.[0]);
      if (this.surroundings.isDeclared(name) || !isGlobal) this.#holders.set(identifier, "$cell");
    }
  }

  #value(node: Js.ExpressionStatement): void {
    this.#visit(node.expression, node, TOP_LEVEL);
    this.#code
      .prependRight(node.start, `return await $run.at(${node.loc?.start.line}, (`)
      .appendLeft(node.end - 1, "))");
  }

  #statement(node: Js.AnyNode): void {
    if (node.type === "ImportDeclaration") this.#import(node);
    else if (node.type.startsWith("Export")) this.#export(node as Js.ExportNamedDeclaration);
    else {
      this.#visit(node, this.#program, TOP_LEVEL);
      if (node.type === "FunctionDeclaration" && node.id)
        this.#hoisted += `$run.init.${node.id.name} = ${node.id.name}; `;
      if (node.type === "ClassDeclaration" && node.id) this.#wrap(node, `$run.init.${node.id.name} = `, ";");
    }
  }

  #import(node: Js.ImportDeclaration): void {
    const names = node.specifiers.map((specifier) => ({
      local: specifier.local.name,
      imported: importedName(specifier),
    }));
    const typesOnly = names.length > 0 && names.every(({ local }) => this.surroundings.importedTypes.has(local));
    this.#imports.push({ specifier: String(node.source.value), line: node.loc?.start.line ?? 1, typesOnly, names });
    replace(this.#code, node.start, node.end, ";");
  }

  /** Every top-level name is shared already, so `export` adds nothing. */
  #export({ start, end, declaration }: Js.ExportNamedDeclaration): void {
    const declares = declaration?.type === "VariableDeclaration" || Boolean(declaration?.id);
    if (!declaration || !declares) replace(this.#code, start, end, ";");
    else {
      replace(this.#code, start, declaration.start, "");
      this.#statement(declaration);
    }
  }

  /** Children are edited first, so each wrapper goes outside theirs. */
  #visit(node: Js.AnyNode, parent: Js.AnyNode, outer: Context): void {
    const context = contextOf(node, parent, outer);
    const children = node.type === "Property" && node.shorthand ? [node.value] : childrenOf(node);
    for (const child of children) this.#visit(child, node, context);

    switch (node.type) {
      case "Identifier":
        this.#identifier(node, parent);
        break;
      case "Property":
        if (node.shorthand && this.#holders.has(targetOf(node.value))) {
          this.#code.prependRight(node.start, `${(node.key as Js.Identifier).name}: `);
        }
        break;
      case "VariableDeclaration":
        if (this.#declarations.has(node)) this.#declaration(node, parent);
        break;
      case "AwaitExpression": {
        const guard = context.inFunction ? "$cell.$await(" : `$run.at(${node.loc?.start.line}, `;
        this.#code.update(node.start, node.start + "await".length, `await ${guard}`).appendLeft(node.end, ")");
        break;
      }
      case "ExpressionStatement":
        if (!context.inFunction && this.surroundings.methods.includes(calledMethod(node.expression))) {
          this.#code.prependRight(node.start, "$run.unawaited(").appendLeft(node.end - 1, ")");
        }
        break;
      case "ForOfStatement":
        if (node.await) this.#wrap(node.right, "$cell.$each((", "))");
        break;
      case "ImportExpression":
        this.#code.update(node.start, node.start + "import".length, "$cell.$import");
        break;
      case "MetaProperty":
        if (node.meta.name === "import")
          replace(this.#code, node.start, node.end, importMeta(this.surroundings.filename));
        break;
      case "CallExpression":
        if (node.callee.type === "Super" && context.receiver) context.receiver.ready = true;
        if (!context.inFunction) this.#waitForColumns(node);
        break;
      case "ThisExpression":
        if (!context.arrow) break;
        context.arrow.usesThis = true;
        this.#code.update(node.start, node.end, "$this");
        break;
      case "ArrowFunctionExpression":
      case "FunctionExpression":
      case "ClassExpression":
        this.#function(node, parent, context.arrow !== outer.arrow && Boolean(context.arrow?.usesThis));
    }
  }

  /** A wrapper would cut an optional chain in two. */
  #waitForColumns(node: Js.CallExpression): void {
    if (!WAITING_METHODS.includes(calledMethod(node))) return;
    if (this.#code.original.slice(node.start, node.end).includes("?.")) return;
    this.#wrap(node, `(await $run.at(${node.loc?.start.line}, $cell.$withColumns(`, ")))[0]");
  }

  #identifier(node: Js.Identifier, parent: Js.AnyNode): void {
    const holder = this.#holders.get(node);
    if (!holder) return;
    const isCalled =
      (parent.type === "CallExpression" && parent.callee === node) ||
      (parent.type === "TaggedTemplateExpression" && parent.tag === node);
    this.#code.update(node.start, node.end, isCalled ? `(0, ${holder}.${node.name})` : `${holder}.${node.name}`);
  }

  /** `const a = 1, { b } = c` becomes `($run.init.a = 1, { b: $run.init.b } = c)`. */
  #declaration(node: Js.VariableDeclaration, parent: Js.AnyNode): void {
    const isLoopTarget = (parent.type === "ForInStatement" || parent.type === "ForOfStatement") && parent.left === node;
    this.#code.update(node.start, node.start + node.kind.length, isLoopTarget ? "" : "(");
    if (isLoopTarget) return;
    for (const { id, init } of node.declarations) {
      if (!init && this.#holders.get(id) === "$run.init") this.#code.appendLeft(id.end, " = void 0");
    }
    this.#code.appendLeft(node.declarations[node.declarations.length - 1].end, ")");
  }

  /** V8 hides an arrow's outer `this` from closure capture, so an arrow that uses it gets it as a variable. */
  #function(node: Js.Function | Js.ClassExpression, parent: Js.AnyNode, capturesThis: boolean): void {
    // Only assignment to a plain name names an anonymous function, and both rewrites would lose that.
    const target = node.id ? undefined : assignedName(parent);
    if (target && (capturesThis || this.#holders.has(target)))
      this.#wrap(node, `({ ${target.name}: `, ` }).${target.name}`);
    if (capturesThis) this.#wrap(node, "(($this) => ", ")(this)");
  }

  #wrap(node: Js.Node, before: string, after: string): void {
    this.#code.prependRight(node.start, before).appendLeft(node.end, after);
  }
}

// Turns the text of a function, method or class into an expression that can stand alone.

import type { AnyNode, ClassExpression, Expression, ExpressionStatement, Program, Property } from "acorn";
import { Recent } from "../values/recent.js";
import { ANY_EFFECTS, type Effects } from "./effects.js";
import { EVERYWHERE, SUPERCLASS } from "./format.js";
import { effectsOf } from "./mutation.js";
import { type AdditionsCode, additionsCode } from "./optimise/additions.js";
import { standInsFor } from "./optimise/intrinsics.js";
import { splitInPlace } from "./optimise/split.js";
import { spreadIntoEmpty } from "./optimise/spread.js";
import { unrollLoops } from "./optimise/unroll.js";
import { parentsOf, parse, withInsertions } from "./syntax.js";
import { type FreeVariable, freeVariables } from "./usage.js";

export interface Source {
  /** For a method, the expression is an object with that one member. */
  readonly kind: "function" | "method" | "class";
  /** It has the same lines as the original. */
  readonly expression: string;
  /** The number of lines before the place that V8 gives as the function's location. */
  readonly headLines: number;
  readonly variables: readonly FreeVariable[];
  /** The globals for which a task may use a quicker function. */
  readonly standIns: readonly string[];
  readonly additions?: AdditionsCode;
  readonly usesThis: boolean;
  readonly effects: Effects;
  /** Why it would not work elsewhere, in words that follow the function's name. */
  readonly obstacle: string | null;
}

type Edit = readonly [node: AnyNode, replacement: string];

const COPY_FIRST = "Copy what it needs into a constant first";
const sources = new Recent<string, Source>(2000);

export function sourceOf(fn: object): Source {
  const text = Function.prototype.toString.call(fn);
  return sources.obtain(text, () => analyze(text));
}

/** Accepts what is legal only in the place that the text came from, so that `obstacleIn` can name it. */
export function parseLoosely(expression: string): Program {
  const options = { allowSuperOutsideMethod: true, allowImportExportEverywhere: true, checkPrivateFields: false };
  return parse(expression, options);
}

function expressionOf(program: Program): Expression {
  return (program.body[0] as ExpressionStatement).expression;
}

function analyze(text: string): Source {
  let failure = "";
  for (const expression of [`(${text})`, `({${text}})`]) {
    try {
      return isolate(expression, expressionOf(parseLoosely(expression)));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      failure ||= error.message;
    }
  }
  const obstacle = `cannot be compiled apart from the code around it: ${failure}`;
  return {
    kind: "function",
    expression: text,
    headLines: 0,
    standIns: [],
    variables: [],
    usesThis: true,
    effects: ANY_EFFECTS,
    obstacle,
  };
}

function isolate(original: string, node: Expression): Source {
  const kind = node.type === "ClassExpression" ? "class" : node.type === "ObjectExpression" ? "method" : "function";
  let edits: Edit[] = [];
  if (node.type === "ClassExpression") edits = classEdits(node);
  if (node.type === "ObjectExpression") edits = [[(node.properties[0] as Property).key, '"method"']];
  const expression = edits.reduceRight(applyEdit, original);

  const program = parseLoosely(expression);
  const parents = parentsOf(program);
  const root = expressionOf(program);
  const self: AnyNode = root.type === "ObjectExpression" ? (root.properties[0] as Property).value : root;
  const members = root.type === "ClassExpression" ? root.body.body : [];
  const computedKeys = members.flatMap((member) =>
    member.type !== "StaticBlock" && member.computed ? member.key : [],
  );
  const variables = freeVariables(program, parents, computedKeys).filter(({ name }) => name !== SUPERCLASS);
  const owned = [...parents.keys()].filter((inner) => (receiverScope(inner, parents) ?? self) === self);
  const insertions = [...unrollLoops(expression, parents), ...splitInPlace(parents), ...spreadIntoEmpty(parents)];
  return {
    kind,
    expression: withInsertions(expression, insertions),
    additions: additionsCode(expression, program, parents, insertions),
    standIns: standInsFor(parents),
    headLines: kind === "class" ? 0 : (/^\(\{?[^(=]*/.exec(expression)?.[0] ?? "").split("\n").length - 1,
    variables,
    usesThis: owned.some((inner) => inner.type === "ThisExpression"),
    effects: effectsOf(program, parents),
    obstacle: obstacleIn(self, owned, [...parents.keys()], variables, staticPrivateField(node)),
  };
}

/**
 * Defining a class must not run the user's code again. The driver's current superclass and static values are
 * sent in place of the expressions that once gave them.
 */
function classEdits({ superClass, body }: ClassExpression): Edit[] {
  const statics = body.body.filter(
    (member) =>
      member.type === "StaticBlock" ||
      (member.type === "PropertyDefinition" && member.static && member.key.type !== "PrivateIdentifier"),
  );
  const heritage: Edit[] = superClass && superClass.type !== "Literal" ? [[superClass, ` ${SUPERCLASS}`]] : [];
  return [...heritage, ...statics.map((member): Edit => [member, ";"])];
}

function applyEdit(text: string, [{ start, end }, replacement]: Edit): string {
  return text.slice(0, start) + replacement + text.slice(start, end).replace(/[^\n]/g, "") + text.slice(end);
}

function staticPrivateField(node: Expression): string | null {
  for (const member of node.type === "ClassExpression" ? node.body.body : []) {
    if (member.type === "PropertyDefinition" && member.static && member.key.type === "PrivateIdentifier") {
      return member.key.name;
    }
  }
  return null;
}

/** The node that gives `this` its meaning at `node`, or null if that lies outside the text. */
function receiverScope(node: AnyNode, parents: ReadonlyMap<AnyNode, AnyNode | null>): AnyNode | null {
  for (let outer = parents.get(node); outer; outer = parents.get(outer)) {
    if (/^(Function(Expression|Declaration)|PropertyDefinition|StaticBlock)$/.test(outer.type)) return outer;
  }
  return null;
}

function obstacleIn(
  self: AnyNode,
  owned: readonly AnyNode[],
  all: readonly AnyNode[],
  variables: readonly FreeVariable[],
  staticField: string | null,
): string | null {
  if (staticField) return `has the private static field #${staticField}, which cannot be copied. Drop the #`;
  const uses = (name: string): boolean => variables.some((variable) => variable.name === name);
  if (uses("eval")) return "calls eval, which hides the variables that it needs";
  if (all.some((node) => node.type === "WithStatement")) {
    return `uses \`with\`, which hides the variables that it needs. Declare it in ${EVERYWHERE}`;
  }
  if (uses("arguments")) return `uses the \`arguments\` of the function around it. ${COPY_FIRST}`;
  if (all.some((node) => node.type === "MetaProperty" && node.meta.name === "import")) {
    return `uses import.meta. ${COPY_FIRST}`;
  }
  if (self.type === "ArrowFunctionExpression" && owned.some((node) => node.type === "ThisExpression")) {
    return `uses the \`this\` of the code around it. ${COPY_FIRST}, as in \`const { factor } = this\``;
  }
  const apart = "and so cannot be sent apart from its class";
  if (owned.some((node) => node.type === "Super")) return `uses \`super\`, ${apart}`;
  const declared = new Set(
    all.flatMap((node) => ("key" in node && node.key.type === "PrivateIdentifier" ? node.key.name : [])),
  );
  for (const node of all) {
    if (node.type === "PrivateIdentifier" && !declared.has(node.name)) return `uses #${node.name}, ${apart}`;
  }
  return null;
}

// Unrolls a task's innermost loops of arithmetic over arrays, such as a distance or a dot product. The JVM does this
// and V8 does not, so that on short vectors a third of the time goes on the loop and not on its body.

import type { AnyNode } from "acorn";
import { type Insertion, oneLine, type Parents, parentsOf } from "../syntax.js";
import { lineMark } from "./line-marks.js";

const MOST_COPIES = 16;
/** For all the copies of one loop. A longer body gains little, and takes long to optimise. */
const MOST_NODES = 640;

/** No closure, which would see that the copies share one counter, and no branch. */
const ARITHMETIC =
  /^((Assignment|Binary|Call|Member|Sequence|This|Unary|Update)Expression|(Block|Expression)Statement|Identifier|Literal|VariableDeclarat(ion|or))$/;

/** With these, `code` does the same, and has everything on the line where it was. */
export function unrollLoops(code: string, parents: Parents): Insertion[] {
  return [...parents.keys()].flatMap((node) => copiesOf(node, code));
}

function copiesOf(node: AnyNode, code: string): Insertion[] {
  if (node.type !== "ForStatement" || !node.test || !node.update) return [];
  const { test, update, body } = node;
  const nodes = [test, update, body].flatMap(nodesUnder);
  const copies = Math.min(MOST_COPIES, Math.floor(MOST_NODES / nodes.length));
  if (copies < 4 || !nodes.every(isArithmetic) || !readsSameObjects(nodes)) return [];
  const linesUp = (part: AnyNode): number => code.slice(part.start, body.end).split("\n").length - 1;
  const mark = (part: AnyNode): string => (linesUp(node) > 0 ? lineMark(linesUp(part)) : "");
  const statements = (body.type === "BlockStatement" ? body.body : [body]).map((part) => mark(part) + oneLine(part));
  const next = `${mark(update)}(${oneLine(update)}); ${mark(test)}if (!(${oneLine(test)})) break; {${statements.join("")}}`;
  const end = linesUp(node) > 0 ? lineMark(0) : "";
  return [
    { at: body.start, text: "{{" },
    { at: body.end, text: `}${next.repeat(copies - 1)}${end}}` },
  ];
}

const nodesUnder = (root: AnyNode): AnyNode[] => [...parentsOf(root).keys()];

function isArithmetic(node: AnyNode): boolean {
  if (node.type === "Literal") return typeof node.value === "number";
  if (node.type !== "CallExpression") return ARITHMETIC.test(node.type);
  const { callee } = node;
  return callee.type === "MemberExpression" && callee.object.type === "Identifier" && callee.object.name === "Math";
}

/** Whether the loop reads members of the same objects in every round, as a loop over vectors does. */
function readsSameObjects(nodes: readonly AnyNode[]): boolean {
  const changing = new Set(nodes.map((node) => nameOf(targetOf(node))));
  changing.delete(null);
  return nodes.every(
    (node) => node.type !== "MemberExpression" || !nodesUnder(node.object).some((part) => changing.has(nameOf(part))),
  );
}

const nameOf = (node: AnyNode | null): string | null => (node?.type === "Identifier" ? node.name : null);

function targetOf(node: AnyNode): AnyNode | null {
  if (node.type === "AssignmentExpression") return node.left;
  if (node.type === "UpdateExpression") return node.argument;
  return node.type === "VariableDeclarator" ? node.id : null;
}

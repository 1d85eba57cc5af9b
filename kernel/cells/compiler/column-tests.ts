// A Column is an object, and so always true: `a.gt(1) && b.gt(2)` is just its right side, and a filter with it gives
// wrong rows. JavaScript gives an object no say in that, so only the types can tell.

import type TypeScript from "typescript";
import { ts } from "./typescript.js";

/** TypeScript's own code for "This kind of expression is always truthy". */
const ALWAYS_TRUTHY = 2872;
const MESSAGE =
  "JavaScript cannot test a Column, which has a value only in each row. " +
  "Use .and(), .or(), F.not() or F.when(), or write the condition as SQL in a string.";

function isColumn(type: TypeScript.Type): boolean {
  const declaration = type.getSymbol()?.valueDeclaration;
  return type.getSymbol()?.name === "Column" && /dataframe\/column\./.test(declaration?.getSourceFile().fileName ?? "");
}

/** An error for each Column that the file tests for truth. */
export function columnTests(file: TypeScript.SourceFile, checker: TypeScript.TypeChecker): TypeScript.Diagnostic[] {
  const found: TypeScript.Diagnostic[] = [];
  const visit = (node: TypeScript.Node): void => {
    const tested = testedBy(node);
    // In `columns[name] || other`, the type does not show that the column may be missing.
    if (tested && !ts.isElementAccessExpression(tested) && isColumn(checker.getTypeAtLocation(tested))) {
      const place = { file, start: tested.getStart(), length: tested.getWidth() };
      found.push({ ...place, category: ts.DiagnosticCategory.Error, code: ALWAYS_TRUTHY, messageText: MESSAGE });
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  return found;
}

function testedBy(node: TypeScript.Node): TypeScript.Expression | undefined {
  const { AmpersandAmpersandToken, BarBarToken, ExclamationToken } = ts.SyntaxKind;
  if (ts.isBinaryExpression(node)) {
    return [AmpersandAmpersandToken, BarBarToken].includes(node.operatorToken.kind) ? node.left : undefined;
  }
  if (ts.isPrefixUnaryExpression(node)) return node.operator === ExclamationToken ? node.operand : undefined;
  if (ts.isConditionalExpression(node)) return node.condition;
  return ts.isIfStatement(node) ? node.expression : undefined;
}

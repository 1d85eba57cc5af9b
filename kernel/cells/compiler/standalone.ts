// Most variables have types that need no cell to explain them, such as `number` or `RDD<string>`. A later cell can
// simply repeat those. Importing them would change its list of files, and TypeScript would rebuild its program.

import type TypeScript from "typescript";
import { parse, ts } from "./typescript.js";

export interface Standalone {
  readonly text: string;
  /** The names of the types that it uses. It holds only while no cell declares one of them. */
  readonly types: readonly string[];
}

/** The variables and functions of a declaration file that can be repeated elsewhere. */
export function standaloneDeclarations(declarationFile: string): Map<string, Standalone> {
  const file = parse(declarationFile);
  const found = new Map<string, Standalone>();
  const refused = new Set<string>();
  const add = (name: string, text: string, node: TypeScript.Node): void => {
    const types = [...(found.get(name)?.types ?? [])];
    if (needsItsModule(node, file, types)) refused.add(name);
    found.set(name, { text: (found.get(name)?.text ?? "") + text, types });
  };
  for (const statement of file.statements) {
    const comment = declarationFile.slice(statement.pos, statement.getStart(file));
    if (ts.isFunctionDeclaration(statement) && statement.name) {
      add(
        statement.name.text,
        `${comment}declare function ${declarationFile.slice(statement.name.pos, statement.end)}`,
        statement,
      );
    } else if (ts.isVariableStatement(statement)) {
      const { flags, declarations } = statement.declarationList;
      const keyword = flags & ts.NodeFlags.Const ? "const" : "let";
      for (const node of declarations)
        add(node.name.getText(file), `${comment}declare ${keyword} ${node.getText(file)};`, node);
    } else if (ts.isModuleDeclaration(statement)) refused.add(statement.name.text);
  }
  for (const name of refused) found.delete(name);
  return found;
}

function needsItsModule(node: TypeScript.Node, file: TypeScript.SourceFile, types: string[]): boolean {
  if (ts.isImportTypeNode(node) || ts.isTypeQueryNode(node) || ts.isComputedPropertyName(node)) return true;
  if (ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.UniqueKeyword) return true;
  if (ts.isTypeReferenceNode(node)) types.push(node.typeName.getText(file).split(".")[0]);
  return ts.forEachChild(node, (child) => needsItsModule(child, file, types)) ?? false;
}

import type TypeScript from "typescript";
import { ts } from "./typescript.js";

/** A top-level name. Classes, enums, namespaces and imports may be "both" a type and a value. */
export interface Declaration {
  readonly meaning: "let" | "const" | "type" | "both";
  readonly typeParameters: number;
  /** Its code, if it reads the notebook's variables only when it is called, so that its type follows theirs. */
  readonly lateBound?: string;
}

export interface CellDeclarations {
  readonly names: Map<string, Declaration>;
  /** The names that the cell exports in so many words. */
  readonly exported: Set<string>;
  /** Enums and namespaces. */
  readonly containers: Set<string>;
  /** The variables to which it assigns anything but a literal, after their declaration. */
  readonly reassigned: Set<string>;
  readonly specifiers: string[];
  /** Whether it adds to the globals or to another module. */
  augments: boolean;
}

export function declarationsOf(file: TypeScript.SourceFile): CellDeclarations {
  const found: CellDeclarations = {
    names: new Map(),
    exported: new Set(),
    containers: new Set(),
    reassigned: new Set(),
    specifiers: [],
    augments: false,
  };
  for (const statement of file.statements) {
    const isExported =
      hasModifier(statement, ts.SyntaxKind.ExportKeyword) && !hasModifier(statement, ts.SyntaxKind.DefaultKeyword);
    scan(statement, found, (name, meaning, typeParameters = 0) => {
      const earlier = found.names.get(name)?.meaning ?? meaning;
      // A function's overloads are several statements.
      const code = isLateBound(statement) && `${found.names.get(name)?.lateBound ?? ""}${codeOf(statement, file)}`;
      found.names.set(name, {
        meaning: earlier === meaning ? meaning : "both",
        typeParameters,
        lateBound: code || undefined,
      });
      if (isExported) found.exported.add(name);
    });
  }
  findReassigned(file, found.reassigned);
  return found;
}

const codeOf = (statement: TypeScript.Statement, file: TypeScript.SourceFile): string =>
  `${file.text.slice(statement.getStart(file, true), statement.end)}\n`;

function isLateBound(statement: TypeScript.Statement): boolean {
  if (hasModifier(statement, ts.SyntaxKind.DefaultKeyword)) return false;
  if (ts.isFunctionDeclaration(statement)) return true;
  // A second class with private members would not accept the instances of the first.
  if (ts.isClassDeclaration(statement)) return !statement.members.some(isPrivate);
  if (!ts.isVariableStatement(statement) || statement.declarationList.declarations.length > 1) return false;
  const [{ name, initializer }] = statement.declarationList.declarations;
  return ts.isIdentifier(name) && initializer !== undefined && readsNothingYet(initializer);
}

/** True of a function, and of an object of functions and literals. */
function readsNothingYet(node: TypeScript.Node): boolean {
  if (ts.isObjectLiteralExpression(node)) return node.properties.every(readsNothingYet);
  if (ts.isPropertyAssignment(node)) return readsNothingYet(node.initializer);
  return ts.isFunctionLike(node) || ts.isLiteralExpression(node);
}

function isPrivate(member: TypeScript.ClassElement | TypeScript.ParameterDeclaration): boolean {
  if (ts.isConstructorDeclaration(member) && member.parameters.some(isPrivate)) return true;
  if (member.name && ts.isPrivateIdentifier(member.name)) return true;
  return hasModifier(member, ts.SyntaxKind.PrivateKeyword) || hasModifier(member, ts.SyntaxKind.ProtectedKeyword);
}

function hasModifier(node: TypeScript.Node, kind: TypeScript.SyntaxKind): boolean {
  return (ts.canHaveModifiers(node) && ts.getModifiers(node)?.some((modifier) => modifier.kind === kind)) || false;
}

function findReassigned(node: TypeScript.Node, names: Set<string>): void {
  const isAssignment = ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  if (isAssignment && ts.isIdentifier(node.left) && !ts.isLiteralExpression(node.right)) names.add(node.left.text);
  ts.forEachChild(node, (child) => findReassigned(child, names));
}

type Declare = (name: string, meaning: Declaration["meaning"], typeParameters?: number) => void;

function scan(node: TypeScript.Statement, found: CellDeclarations, declare: Declare): void {
  if (ts.isVariableStatement(node)) declareVariables(node.declarationList, declare);
  else if (ts.isFunctionDeclaration(node) && node.name) declare(node.name.text, "const");
  else if ((ts.isClassDeclaration(node) || ts.isImportEqualsDeclaration(node)) && node.name)
    declare(node.name.text, "both");
  else if (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)) {
    declare(node.name.text, "type", node.typeParameters?.length);
  } else if (
    ts.isModuleDeclaration(node) &&
    (ts.isStringLiteral(node.name) || node.flags & ts.NodeFlags.GlobalAugmentation)
  ) {
    found.augments = true;
  } else if (ts.isEnumDeclaration(node) || ts.isModuleDeclaration(node)) {
    declare(node.name.text, "both");
    found.containers.add(node.name.text);
  } else if (ts.isImportDeclaration(node)) {
    if (ts.isStringLiteral(node.moduleSpecifier)) found.specifiers.push(node.moduleSpecifier.text);
    const { name, namedBindings } = node.importClause ?? {};
    const bound = !namedBindings ? [] : ts.isNamedImports(namedBindings) ? namedBindings.elements : [namedBindings];
    for (const local of [name, ...bound.map((binding) => binding.name)]) if (local) declare(local.text, "both");
  } else if (ts.isExportDeclaration(node)) {
    if (!node.exportClause || !ts.isNamedExports(node.exportClause)) return;
    for (const { name } of node.exportClause.elements) found.exported.add(name.text);
  } else declareHoisted(node, declare);
}

/** A `var` inside a block or a loop belongs to the top level. */
function declareHoisted(node: TypeScript.Node, declare: Declare): void {
  if (ts.isFunctionLike(node) || ts.isExpression(node)) return;
  if (!ts.isVariableDeclarationList(node)) ts.forEachChild(node, (child) => declareHoisted(child, declare));
  else if (!(node.flags & ts.NodeFlags.BlockScoped)) declareVariables(node, declare);
}

function declareVariables(list: TypeScript.VariableDeclarationList, declare: Declare): void {
  const bind = (name: TypeScript.BindingName): void => {
    if (ts.isIdentifier(name)) declare(name.text, list.flags & ts.NodeFlags.Const ? "const" : "let");
    else for (const element of name.elements) if (ts.isBindingElement(element)) bind(element.name);
  };
  for (const { name } of list.declarations) bind(name);
}

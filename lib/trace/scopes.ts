/** Which variables a piece of syntax declares, and which declaration a name refers to. */
import type { AnyNode, Pattern, VariableDeclaration } from 'acorn';

/** Only `value`s are worth showing inside a closure. What a file imports is not shown at all. */
export type Variable = 'value' | 'function' | 'import';

export class Scope {
  readonly variables = new Map<string, Variable>();
  /** Where the declaration of each `let`, `const` and class ends. Ahead of that, reading it throws. */
  readonly ends = new Map<string, number>();
  /** How many scopes of the same function are around it, not counting those that have nothing to show. */
  depth: number;

  constructor(
    readonly parent: Scope | undefined,
    /** The function or file whose frame holds these variables. */
    readonly owner: object,
  ) {
    this.depth = parent?.owner === owner ? parent.depth : 0;
  }

  find(name: string): Scope | undefined {
    let scope: Scope | undefined = this;
    while (scope && !scope.variables.has(name)) scope = scope.parent;
    return scope;
  }

  shown(): string[] {
    return [...this.variables.keys()].filter((name) => this.variables.get(name) !== 'import');
  }

  declarePattern(pattern: Pattern | null | undefined, variable: Variable = 'value', end = 0): void {
    switch (pattern?.type) {
      case 'Identifier':
        this.variables.set(pattern.name, variable);
        if (end > 0) this.ends.set(pattern.name, end);
        break;
      case 'ObjectPattern':
        for (const part of pattern.properties) this.declarePattern('value' in part ? part.value : part, variable, end);
        break;
      case 'ArrayPattern':
        for (const element of pattern.elements) this.declarePattern(element, variable, end);
        break;
      case 'AssignmentPattern':
        this.declarePattern(pattern.left, variable, end);
        break;
      case 'RestElement':
        this.declarePattern(pattern.argument, variable, end);
        break;
    }
  }

  /** Declares what stands directly in a block, apart from `var`. */
  declareLexical(statements: readonly (AnyNode | null | undefined)[]): void {
    for (const statement of statements) {
      switch (statement?.type) {
        case 'VariableDeclaration':
          if (statement.kind !== 'var') this.#declareAll(statement);
          break;
        case 'FunctionDeclaration':
        case 'ClassDeclaration':
          this.declarePattern(statement.id, 'function', statement.type === 'ClassDeclaration' ? statement.end : 0);
          break;
        case 'ImportDeclaration':
          for (const { local } of statement.specifiers) this.declarePattern(local, 'import');
          break;
        case 'ExportNamedDeclaration':
        case 'ExportDefaultDeclaration':
          this.declareLexical([statement.declaration]);
          break;
      }
    }
  }

  /** Declares each `var` below the node that belongs to the same function. */
  declareHoisted(node: AnyNode): void {
    if (node.type === 'VariableDeclaration') {
      if (node.kind === 'var') this.#declareAll(node);
    } else if (/(Statement|Clause|Case|NamedDeclaration)$/.test(node.type)) {
      for (const child of children(node)) this.declareHoisted(child);
    }
  }

  #declareAll({ declarations, kind }: VariableDeclaration): void {
    for (const { id, init, end } of declarations) {
      const variable = isRequire(init) ? 'import' : init && isFunction(init) ? 'function' : 'value';
      this.declarePattern(id, variable, kind === 'var' ? 0 : end);
    }
  }
}

function isRequire(node: AnyNode | null | undefined): boolean {
  if (node?.type === 'MemberExpression') return isRequire(node.object);
  return node?.type === 'CallExpression' && node.callee.type === 'Identifier' && node.callee.name === 'require';
}

function isFunction(node: AnyNode): boolean {
  return node.type === 'FunctionExpression' || node.type === 'ArrowFunctionExpression';
}

export function children(node: AnyNode): AnyNode[] {
  const found: AnyNode[] = [];
  for (const value of Object.values(node)) {
    if (typeof value !== 'object' || value === null) continue;
    if (Array.isArray(value)) {
      for (const item of value) if (item) found.push(item);
    } else if (typeof value.type === 'string') {
      found.push(value);
    }
  }
  return found;
}

// Respells the library's script in ways that mean the same, and that QuickJS compiles to fewer instructions.
import { createRequire } from 'node:module';

// An import would scan all of it for the names of its exports.
const ts = createRequire(import.meta.url)('typescript');

/** @param {import('typescript').Node} node */
function isUndefinedValue(node) {
  const { parent } = node;
  if (!ts.isIdentifier(node) || node.text !== 'undefined') return false;
  return ts.isBinaryExpression(parent) || ts.isConditionalExpression(parent) || ts.isCallExpression(parent);
}

/**
 * Directly in a function, `var` differs from `const` and `let` only by the checks that it does without.
 * @param {import('typescript').Node} node
 */
function isOutermostDeclaration(node) {
  if (!ts.isVariableDeclarationList(node) || !ts.isVariableStatement(node.parent)) return false;
  const scope = node.parent.parent;
  const isConstOrLet = [ts.NodeFlags.Const, ts.NodeFlags.Let].includes(node.flags & ts.NodeFlags.BlockScoped);
  return isConstOrLet && (ts.isSourceFile(scope) || (ts.isBlock(scope) && ts.isFunctionLike(scope.parent)));
}

/**
 * `a = this.a, c = this.b` for `{ a, b: c } = this`, or undefined if the declaration is not that simple.
 * @param {import('typescript').Node} node
 */
function withoutPattern(node) {
  if (!ts.isVariableDeclaration(node) || !ts.isObjectBindingPattern(node.name) || !node.initializer) return undefined;
  const source = node.initializer.getText();
  const reads = node.name.elements.map((element) => {
    const [, key, name = key] = /^(\w+)(?:: (\w+))?$/.exec(element.getText()) ?? [];
    return key && name !== source && `${name} = ${source}${/^\d/.test(key) ? `[${key}]` : `.${key}`}`;
  });
  return /^[a-z_]\w*$/i.test(source) && reads.length > 0 && reads.every(Boolean) ? reads.join(', ') : undefined;
}

/** @param {string} code */
export function lighten(code) {
  let result = '';
  let copied = 0;
  const replace = (start, end, text) => {
    result += code.slice(copied, start) + text;
    copied = end;
  };
  const visit = (node) => {
    // `undefined` is a global like any other, which each closure would capture.
    const text = isUndefinedValue(node) ? 'void 0' : withoutPattern(node);
    if (text) return replace(node.getStart(), node.end, text);
    if (isOutermostDeclaration(node)) replace(node.getStart(), node.declarations.pos, 'var');
    ts.forEachChild(node, visit);
  };
  ts.forEachChild(ts.createSourceFile('module.js', code, ts.ScriptTarget.Latest, true), visit);
  return result + code.slice(copied);
}

/**
 * `using` and `await using`, which the engine lacks. Text can only be added, so the keyword becomes a name in code that
 * never runs, and a `const` follows it. What is left alone here, the engine refuses.
 */
import type { AnyNode, VariableDeclaration } from 'acorn';
import type { Edits } from './insertions';
import { HELPERS } from './runtime';

const SCOPE = '__rondoScope';
const OPEN = `;const ${SCOPE}=new ${HELPERS}.Scope;try{`;
const CATCH = `catch(__rondoError){${SCOPE}.fail(__rondoError)}`;

const isUsing = (node: AnyNode): node is VariableDeclaration =>
  node.type === 'VariableDeclaration' && node.kind.endsWith('using');
const isAsync = ({ kind }: VariableDeclaration) => kind !== 'using';
const use = (declaration: VariableDeclaration) => `${SCOPE}.use(${isAsync(declaration)},`;

function close(declarations: VariableDeclaration[]): string {
  const wait = declarations.some(isAsync) ? `try{await ${SCOPE}.pending}${CATCH}` : ';';
  return `}${CATCH}finally{while(${SCOPE}.step())${wait}}`;
}

function rewriteBlock(edits: Edits, statements: AnyNode[]): void {
  const declarations = statements.filter(isUsing);
  if (declarations.length === 0) return;
  for (const declaration of declarations) {
    edits.open(declaration.start, ';if(0)');
    edits.open(declaration.declarations[0].start, ';const ');
    for (const { init } of declaration.declarations) {
      if (!init) continue;
      edits.open(init.start, use(declaration));
      edits.close(init.end, ')');
    }
  }
  const first = statements.findIndex((each) => each.type !== 'ImportDeclaration' && !('directive' in each));
  edits.open(statements[first].start, OPEN);
  edits.close(statements[statements.length - 1].end, close(declarations));
}

export function rewriteUsing(edits: Edits, node: AnyNode): void {
  if (node.type === 'BlockStatement' || node.type === 'StaticBlock' || node.type === 'Program') {
    rewriteBlock(edits, node.body);
  } else if (node.type === 'ForOfStatement' && isUsing(node.left)) {
    const { left, body } = node;
    const [{ id }] = left.declarations;
    edits.open(node.start, '{if(0)');
    edits.open(left.start, `${SCOPE} of `);
    edits.open(id.start, `);for${node.await ? ' await' : ''}(const `);
    edits.open(body.start, `{${OPEN}${use(left)}${id.type === 'Identifier' && id.name});`);
    edits.close(body.end, `${close([left])}}}`);
  }
}

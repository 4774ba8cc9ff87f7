/**
 * The engine cannot compile `for (const x of yield y)`, which is what TypeScript and Babel make of an `await` there.
 * Text can only be added, so the head as written becomes a dead loop, and a copy of it follows the yield.
 */
import { type AnyNode, type ForOfStatement, Parser } from 'acorn';
import type { Insertion, SourceKind } from '../../compile';

const ITERABLE = '__rondoIterable';

/** The part of acorn that its plugins use. */
interface NodeFinisher {
  finishNode(node: AnyNode, type: string): AnyNode;
  parse(): unknown;
}

/** Each loop that needs mending, under its outermost label if it has any. */
function findLoops(source: string, kind: SourceKind): Map<AnyNode, ForOfStatement> {
  const loops = new Map<AnyNode, ForOfStatement>();
  class Finder extends (Parser as unknown as new (options: object, text: string) => NodeFinisher) {
    override finishNode(unfinished: AnyNode, type: string): AnyNode {
      const node = super.finishNode(unfinished, type);
      if (node.type === 'ForOfStatement' && source.slice(node.right.start, node.right.end).includes('yield')) {
        loops.set(node, node);
      } else if (node.type === 'LabeledStatement' && loops.has(node.body)) {
        loops.set(node, loops.get(node.body) as ForOfStatement).delete(node.body);
      }
      return node;
    }
  }
  const sourceType = kind === 'function' ? 'commonjs' : kind;
  try {
    new Finder({ ecmaVersion: 'latest', sourceType, preserveParens: true }, source).parse();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return loops;
}

export function hoistYields(source: string, _name: string, kind: SourceKind): Insertion[] {
  const insertions: Insertion[] = [];
  for (const [{ start, end }, { right }] of findLoops(source, kind)) {
    const head = source.slice(start, right.start).replace(/(\s\/\/.*)?\r?\n/g, ' ');
    insertions.push(
      [start, '{if(0)'],
      [right.start, `[]);const ${ITERABLE}=`],
      [right.end, `;${head} ${ITERABLE}`],
      [end, '}'],
    );
  }
  return insertions.sort((first, second) => first[0] - second[0]);
}

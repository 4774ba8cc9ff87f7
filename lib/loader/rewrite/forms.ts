/** Valid forms that the engine refuses. tests/cli/engine.test.mjs tells when it no longer does. */
import type { AnyNode, ForOfStatement } from 'acorn';
import type { Insertion } from '../compile';
import { Edits } from './insertions';
import { collectLoops } from './loops';
import { parseText, type Text } from './parse';
import { rewriteUsing } from './using';

const ITERABLE = '__rondoIterable';

/**
 * `for (const x of yield y)`, which is what TypeScript and Babel make of an `await` there. No fix is known upstream.
 * Text can only be added, so the head as written becomes a dead loop, and a copy of it follows the yield.
 */
function hoistYield(edits: Edits, source: string, { start, end }: AnyNode, { right }: ForOfStatement): void {
  const head = source.slice(start, right.start).replace(/(\s\/\/.*)?\r?\n/g, ' ');
  edits.open(start, '{if(0)');
  edits.open(right.start, `[]);const ${ITERABLE}=`);
  edits.close(right.end, `;${head} ${ITERABLE}`);
  edits.close(end, '}');
}

/** Throws acorn's error if the text is not valid. */
export function mendForms(text: Text): Insertion[] {
  const edits = new Edits();
  const loops = new Map<AnyNode, ForOfStatement>();
  const yields: number[] = [];
  const dividends = new Set<number>();
  const noteLoop = collectLoops(loops, ({ right }) => yields.some((at) => at >= right.start && at < right.end));
  parseText(text, false, (node, next) => {
    noteLoop(node, next);
    rewriteUsing(edits, node);
    if (node.type === 'YieldExpression') yields.push(node.start);
    // A bracket at the start of a statement could continue the line above.
    if (node.type === 'ExpressionStatement' && dividends.has(node.start)) edits.open(node.start, 'void 0,');
    if (node.type !== 'MemberExpression') return;
    // The engine takes the dot in `0xff.toString()` for a fraction. quickjs-ng 66afb72
    if (node.object.type === 'Literal' && /^0\w/.test(node.object.raw ?? '')) edits.close(node.object.end, '');
    // Looking ahead, it takes the slash in `this.#x / 2` for the start of a pattern. quickjs-ng 7532965
    if (node.property.type === 'PrivateIdentifier' && (next === '/' || next === '/=')) {
      dividends.add(node.start);
      edits.open(node.start, '(');
      edits.close(node.end, ')');
    }
  });
  for (const [statement, loop] of loops) hoistYield(edits, text.source, statement, loop);
  return edits.list();
}

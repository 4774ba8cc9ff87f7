/**
 * `for await` must wait for its iterator to close when it is left early, and must not close one that has ended.
 * The engine's does neither, also upstream.
 */
import type { AnyNode, ForOfStatement } from 'acorn';
import type { Insertion } from '../compile';
import { Edits } from './insertions';
import { parseStatement, parseText, type Text, type Visit } from './parse';
import { HELPERS } from './runtime';

const LOOP = '__rondoLoop';
const CLOSE_LOOP =
  `}catch(__rondoError){try{if(${LOOP}.close())await ${LOOP}.closing}catch{}throw __rondoError}` +
  `finally{if(${LOOP}.close())${LOOP}.check(await ${LOOP}.closing)}}`;

/** Keeps each loop that is `wanted` under its outermost label, which must stay next to it. */
export function collectLoops(loops: Map<AnyNode, ForOfStatement>, wanted: (loop: ForOfStatement) => boolean): Visit {
  return (node) => {
    if (node.type === 'ForOfStatement' && wanted(node)) loops.set(node, node);
    else if (node.type === 'LabeledStatement' && loops.has(node.body)) {
      loops.set(node, loops.get(node.body) as ForOfStatement).delete(node.body);
    }
  };
}

/** Adds edits for the loops that `parse` comes by, in a text that starts at `base`. */
function addLoops<Result>(edits: Edits, base: number, parse: (visit: Visit) => Result): Result {
  const loops = new Map<AnyNode, ForOfStatement>();
  const result = parse(collectLoops(loops, (loop) => loop.await));
  for (const [{ start, end }, { right, body }] of loops) {
    edits.open(base + start, `{const ${LOOP}=new ${HELPERS}.Loop;try{`);
    edits.open(base + right.start, `${LOOP}.open((`);
    edits.close(base + right.end, '))');
    edits.open(base + body.start, `{${LOOP}.isOpen=true;`);
    edits.close(base + end, `}${CLOSE_LOOP}`);
  }
  return result;
}

export function rewriteLoops(text: Text, starts: number[]): Insertion[] {
  let edits = new Edits();
  try {
    let done = 0;
    for (const start of starts) {
      if (start < done) continue;
      done = start + addLoops(edits, start, (visit) => parseStatement(text.source.slice(start), visit)).end;
    }
  } catch {
    // A loop needs its surroundings, such as a label.
    edits = new Edits();
    addLoops(edits, 0, (visit) => parseText(text, true, visit));
  }
  return edits.list();
}

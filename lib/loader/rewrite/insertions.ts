/** Applies rewrites, and hides what they add from `Function.prototype.toString` and from stacks. */
import type { Rewrite, SourceKind } from '../compile';
import type { Frame } from '../stack';

// The space keeps a slash just ahead from starting a line comment.
const OPEN = ' /*<rondo*/';
const CLOSE = '/*rondo>*/';
const MARK = /( \/\*<rondo\*\/|\/\*rondo>\*\/)/;

const rewritten = new Map<string, string>();

/** `text` may end inside an insertion. One rewrite may have inserted into the text of another. */
function withoutInsertions(text: string): string {
  let kept = '';
  let depth = 0;
  for (const piece of text.split(MARK)) {
    if (piece === OPEN) depth++;
    else if (piece === CLOSE) depth = Math.max(0, depth - 1);
    else if (depth === 0) kept += piece;
  }
  return kept;
}

function hideFromToString(): void {
  const original = Function.prototype.toString;
  const { toString: replacement } = {
    toString(this: unknown): string {
      const text = original.call(this === replacement ? original : this);
      return text.includes(OPEN) ? withoutInsertions(text) : text;
    },
  };
  // It stays as it is if the program has frozen it.
  Reflect.set(Function.prototype, 'toString', replacement);
}

export function rewrite(text: string, name: string, kind: SourceKind, steps: Rewrite[]): string {
  let source = text;
  for (const step of steps) {
    const pieces = [];
    let done = 0;
    for (const [offset, added] of step(source, name, kind)) {
      pieces.push(source.slice(done, offset), OPEN, added, CLOSE);
      done = offset;
    }
    if (pieces.length > 0) source = pieces.join('') + source.slice(done);
  }
  if (source !== text) {
    if (rewritten.size === 0) hideFromToString();
    rewritten.set(name, source);
  }
  return source;
}

/** The frame's column in the text as it was written. */
export function writtenColumn({ file, line, column }: Frame): number {
  const text = line > 0 ? rewritten.get(file)?.split('\n', line)[line - 1] : undefined;
  return text === undefined ? column : withoutInsertions(text.slice(0, column - 1)).length + 1;
}

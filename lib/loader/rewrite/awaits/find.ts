/** Finds the awaits that need rewriting without a parser, since acorn is some thirty times slower than the engine's. */
import type { SourceKind } from '../../compile';

const native = binding('compile');

/** Where each `for await (` starts, even in a string or a comment. */
export function possibleLoops(source: string): number[] {
  const starts = [];
  for (let at = source.indexOf('await'); at >= 0; at = source.indexOf('await', at + 1)) {
    let end = at;
    while (source[end - 1] <= ' ') end--;
    if (end < at && source.endsWith('for', end) && /^await\s*\(/.test(source.slice(at, at + 20))) starts.push(end - 3);
  }
  return starts;
}

/** Whether a stray character at `offset` would keep the text from compiling. */
export function isCode(source: string, offset: number, kind: SourceKind): boolean {
  const spoiled = `${source.slice(0, offset)}@${source.slice(offset)}`;
  try {
    if (kind === 'module') native.moduleBytecode(spoiled, '', []);
    else native.compileScript(kind === 'function' ? `(function () {${spoiled}\n})` : spoiled, '');
    return false;
  } catch {
    return true;
  }
}

export function needsRewriting(source: string): boolean {
  if (!binding('loop').rules.awaitWrapsPromises) return possibleLoops(source).length > 0;
  return source.includes('await') || /async\s*(function\s*)?\*/.test(source);
}

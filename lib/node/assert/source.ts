/** Finds the text of a failed `assert(…)` in the program's file. */
import { readText } from '../../base/files';
import { framesBelow } from '../../loader/stack';

// A string, in which brackets do not count, or a bracket.
const TOKEN = /(["'`])(?:(?!\1)[^\\]|\\.)*\1|[()]/g;

function readSource(file: string): string | undefined {
  try {
    const { fileURLToPath }: typeof import('../url/files') = require('../url/files');
    return readText(file.startsWith('file:') ? fileURLToPath(file) : file);
  } catch {
    return undefined;
  }
}

const escaped = (text: string) =>
  text.replace(/[\0-\x08\v\f\x0e-\x1f]/g, (control) => JSON.stringify(control).slice(1, -1));

/** The call of `callee` that is running, as far as its first line goes. */
export function callText(callee: AnyFunction): string | undefined {
  const [frame] = framesBelow(callee, 1);
  const line = frame && readSource(frame.file)?.split(/\r?\n/)[frame.line - 1];
  if (!line) return undefined;
  const open = line.indexOf('(', frame.column - 1);
  if (open < 0) return undefined;
  // Only the end of a long line is searched, since the pattern takes quadratic time.
  const from = Math.max(0, open - 200);
  const found = from + line.slice(from, open).search(/(?:[\p{ID_Continue}$]|\??\.|\[[^\]]*\])*\s*$/u);
  const start = found + Number(line[found] === '.');
  let depth = 0;
  for (const { 0: token, index } of line.slice(open).matchAll(TOKEN)) {
    if (token === '(') depth++;
    else if (token === ')' && --depth === 0) return escaped(line.slice(start, open + index + 1));
  }
  return escaped(line.slice(start));
}

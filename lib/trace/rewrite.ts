/** Decides which of the program's files the page shows, and which are traced by statement. */
import { type Insertion, type SourceKind, tracing } from '../loader/compile';

const recorder = binding('trace');

/** A longer file takes seconds to parse, and is not one that people read. */
const LONGEST_SOURCE = 1 << 20;

let serial = 0;

/** An inline script is shown as part of its page. Returns the text to show, and where the source starts in it. */
function shownText(source: string, path: string): [text: string, base: number] {
  if (!/\.html?$/i.test(path)) return [source, 0];
  const code = source.trimStart();
  const padding = source.length - code.length;
  try {
    const page = require<typeof import('../base/files')>('../base/files').readText(path).replace(/\r\n?/g, '\n');
    // The script is padded with as many lines as are above it in the page.
    const linesAbove = page.split('\n', source.slice(0, padding).split('\n').length - 1).join('\n');
    const start = page.indexOf(code, linesAbove.length);
    if (start >= 0) return [page, start - padding];
  } catch {
    // The page is no file, or no longer one.
  }
  return [source, 0];
}

function rewrite(source: string, path: string, kind: SourceKind): Insertion[] {
  if (path.startsWith('rondo:')) return [];
  const isPackage = /(^|\/)node_modules\//.test(path);
  const wantsSteps = recorder.wantsSteps(isPackage);
  if (source.length > LONGEST_SOURCE || (isPackage && !wantsSteps)) return [];
  const [text, base] = shownText(source, path);
  const file = recorder.addFile(path, text);
  if (!wantsSteps) return [];
  try {
    return require<typeof import('./instrument')>('./instrument').instrument(source, kind, file, base, serial++);
  } catch {
    // A syntax error, which the engine will report in its own words, or nesting that is too deep for the parser.
    return [];
  }
}

export function install(): void {
  tracing.rewrite = (source, path, kind) => recorder.unobserved(() => rewrite(source, path, kind));
}

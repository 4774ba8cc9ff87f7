/** Decides which of the program's files the page shows, and which are traced by statement. */
import { type Insertion, type Origin, type SourceKind, tracing } from '../loader/compile';
import { isPackage, show } from './places';

const recorder = binding('trace');

/** A longer file takes seconds to parse, and is not one that people read. */
const LONGEST_SOURCE = 1 << 20;

let serial = 0;

function rewrite(origin: Origin, kind: SourceKind): Insertion[] {
  const { source, name: path } = origin;
  if (path.startsWith('rondo:')) return [];
  const wantsSteps = recorder.wantsSteps(isPackage(path));
  if (source.length > LONGEST_SOURCE || (isPackage(path) && !wantsSteps)) return [];
  const places = show(origin);
  if (!wantsSteps || places.fallback === undefined) return [];
  try {
    return require<typeof import('./instrument')>('./instrument').instrument(source, kind, places, serial++);
  } catch {
    // A syntax error, which the engine will report in its own words, or nesting that is too deep for the parser.
    return [];
  }
}

export function install(): void {
  tracing.rewrite = (origin, kind) => recorder.unobserved(() => rewrite(origin, kind));
}

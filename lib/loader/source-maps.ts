/** Follows the source map of a text. A map is parsed when a place in it is first asked for. */
import type { TraceMap } from '@jridgewell/trace-mapping';
import type { Origin } from './compile';

/** Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

const COMMENT = /^\/[/*][#@] \w+=([^\s'"`*]+)\s*(\*\/)?\s*$/;

/** The value of the last comment such as `//# sourceMappingURL=…`, which must end its line. */
export function commentIn(source: string, name: string): string | undefined {
  const at = source.lastIndexOf(`${name}=`);
  const end = source.indexOf('\n', at);
  // A backquote that nothing opens behind it closes a template around it.
  const isQuoted = end >= 0 && source.slice(end).split('`').length % 2 === 0;
  return at < 4 || isQuoted ? undefined : COMMENT.exec(source.slice(at - 4, end < 0 ? undefined : end))?.[1];
}

const pathOf = (name: string) =>
  name.startsWith('file://') ? decodeURIComponent(name.slice('file://'.length).replace(/[?#].*/, '')) : name;

function decodeDataUrl(url: string): string {
  const { decode, encode } = binding('text');
  const comma = url.indexOf(',');
  const body = url.slice(comma + 1);
  return url.slice(0, comma).endsWith(';base64') ? decode(encode(body, 'base64')) : decodeURIComponent(body);
}

const SEGMENT_SIZE = 5;

/** The first that starts at the place, or else the last before it. A place ahead of a line's first belongs to that. */
function segmentAt(segments: Int32Array, line: number, column: number): Int32Array {
  let low = 0;
  for (let high = segments.length / SEGMENT_SIZE; low < high; ) {
    const middle = (low + high) >> 1;
    if ((segments[middle * SEGMENT_SIZE] - line || segments[middle * SEGMENT_SIZE + 1] - column) < 0) low = middle + 1;
    else high = middle;
  }
  let at = low * SEGMENT_SIZE;
  if (!(segments[at] === line && segments[at + 1] === column) && segments[at - SEGMENT_SIZE] === line)
    at -= SEGMENT_SIZE;
  return segments.subarray(at, segments[at] === line ? at + SEGMENT_SIZE : at);
}

export class SourceMap {
  #parsed: TraceMap | null | undefined;
  #segments: Int32Array | undefined;

  /** `location` is the path that the map's sources are relative to. */
  constructor(
    readonly read: () => string,
    readonly location: string,
  ) {}

  /** Null if it is malformed: the generated places are then better than none. */
  get #map(): TraceMap | null {
    if (this.#parsed !== undefined) return this.#parsed;
    try {
      return (this.#parsed = new (tracer().FlattenMap)(this.read(), this.location));
    } catch (error) {
      // Near the end of the stack it may work another time.
      return error instanceof RangeError ? null : (this.#parsed = null);
    }
  }

  /** With `isExact`, the column goes on counting inside the token that the map knows. */
  original(line: number, column: number, isExact = false): Position | undefined {
    const map = line > 0 ? this.#map : null;
    if (!map) return undefined;
    const segments = (this.#segments ??= new Int32Array(binding('mappings').decode(tracer().encodedMappings(map))));
    const [, start, source, sourceLine, sourceColumn] = segmentAt(segments, line - 1, column - 1);
    if (map.resolvedSources[source] === undefined) return undefined;
    const beyond = isExact ? Math.max(0, column - 1 - start) : 0;
    return { file: pathOf(map.resolvedSources[source]), line: sourceLine + 1, column: sourceColumn + 1 + beyond };
  }

  files(): string[] {
    return this.#map?.resolvedSources.map(pathOf) ?? [];
  }

  /** The text of one of its sources, if the map holds it. */
  contentOf(file: string): string | undefined {
    const map = this.#parsed;
    return map?.sourcesContent?.[map.resolvedSources.findIndex((source) => pathOf(source) === file)] ?? undefined;
  }
}

const tracer = () => require<typeof import('@jridgewell/trace-mapping')>('@jridgewell/trace-mapping');

/** Reads a map's file at once, since a place may be asked for at a moment when no file can be read. */
export function findMap({ name, source }: Origin): SourceMap | undefined {
  const url = commentIn(source, 'sourceMappingURL');
  const path = pathOf(name);
  if (!url) return undefined;
  if (url.startsWith('data:')) return new SourceMap(() => decodeDataUrl(url), path);
  if (!url.endsWith('.map') || path[0] !== '/') return undefined;
  try {
    const { readText }: typeof import('../base/files') = require('../base/files');
    const file =
      url.startsWith('file://') || url[0] === '/' ? pathOf(url) : path.replace(/[^/]*$/, () => decodeURI(url));
    const text = readText(file);
    return new SourceMap(() => text, file);
  } catch {
    // Packages and builds often leave their maps out.
    return undefined;
  }
}

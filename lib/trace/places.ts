/** Which files the page shows for a text, and where the text's offsets lie in them. */
import type { Origin } from '../loader/compile';
import type { SourceMap } from '../loader/source-maps';

export interface Places {
  /** Undefined for text that no shown file has, such as a transpiler's helpers or the packages in a bundle. */
  at(offset: number): { file: number; offset: number } | undefined;
  /** The file for a top level that has no place. Undefined if none of the text is shown. */
  fallback: number | undefined;
}

const recorder = binding('trace');

export const isPackage = (path: string) => /(^|\/)node_modules\//.test(path);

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

function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}

/** The index of the line that holds an offset. */
function lineOf(starts: number[], offset: number): number {
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle;
  }
  return low;
}

function throughMap({ source, lineOffset = 0, columnOffset = 0 }: Origin, map: SourceMap): Places | undefined {
  const { sourceNamed }: typeof import('../loader/failure') = require('../loader/failure');
  const generated = lineStarts(source);
  const shown = new Map<string, { file: number; starts: number[]; length: number } | undefined>();
  let hasPackages = false;
  for (const path of map.files()) {
    if (isPackage(path) && !recorder.wantsSteps(true)) {
      hasPackages = true;
      continue;
    }
    const text = map.contentOf(path) ?? sourceNamed(path);
    if (text !== undefined)
      shown.set(path, { file: recorder.addFile(path, text), starts: lineStarts(text), length: text.length });
  }
  const [first] = shown.values();
  const at = (offset: number) => {
    const line = lineOf(generated, offset);
    const column = offset - generated[line] + 1 + (line === 0 ? columnOffset : 0);
    const place = map.original(line + 1 + lineOffset, Math.max(1, column), true);
    const { file = 0, starts, length = 0 } = shown.get(place?.file ?? '') ?? {};
    if (!place || !starts || place.line > starts.length) return undefined;
    return { file, offset: Math.min(starts[place.line - 1] + place.column, starts[place.line] ?? length) - 1 };
  };
  return first || hasPackages ? { at, fallback: first?.file } : undefined;
}

/** Adds the files to the recording. */
export function show(origin: Origin): Places {
  const mapped = origin.map && throughMap(origin, origin.map);
  if (mapped) return mapped;
  const [text, base] = shownText(origin.source, origin.name);
  const file = recorder.addFile(origin.name, text);
  return { at: (offset) => ({ file, offset: base + offset }), fallback: file };
}

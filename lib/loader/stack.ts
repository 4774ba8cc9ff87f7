/** Stacks as V8 writes them, from the frames that src/engine/stacks.c has captured. */
import { type Origin, origins } from './compile';
import type { Position } from './source-maps';

export interface Frame {
  /** Empty if the function has none. */
  name: string;
  /** Empty for a native function, whose line is 0. */
  file: string;
  line: number;
  column: number;
  isConstructor?: boolean;
}

type ErrorClass = { prepareStackTrace?: unknown };

const errorToString = Error.prototype.toString;

/** Natives that V8 has no frame for. */
const UNSEEN_NATIVES = new Set(['', 'call', 'apply', 'construct', 'eval', 'evaluateModule', 'invoke', 'callWithin']);

const CALLEE = /(?:\bnew\s+(?:[\w$#]+\.)*)?[\w$#]+\s*$/;
const LONGEST_CALLEE = 120;

/** The engine places a call at its bracket and an access at its dot. V8 places them at the name, or at `new`. */
function columnAsOnV8(origin: Origin, line: number, column: number): number {
  const text = (origin.lines ??= origin.source.split('\n'))[line - 1] ?? '';
  if (text[column - 1] !== '(') return text[column - 1] === '.' ? column + 1 : column;
  return column - (CALLEE.exec(text.slice(Math.max(0, column - LONGEST_CALLEE), column - 1))?.[0].length ?? 0);
}

/** Errors tend to come from a few places, and each costs a search of its line and of a map. */
function locate(key: string, line: number, column: number, followsMap: boolean): Position {
  const origin = origins.get(key);
  if (!origin) return { file: key, line, column };
  const id = (line * 2 ** 28 + column) * (followsMap ? 1 : -1);
  const place = (origin.places ??= new Map()).get(id) ?? translate(origin, line, column, followsMap);
  origin.places.set(id, place);
  return place;
}

/** The place in the text as it was written. With `followsMap`, that is in the source which the text was made from. */
function translate(origin: Origin, engineLine: number, engineColumn: number, followsMap: boolean): Position {
  let column = engineColumn;
  if (origin.rewritten) {
    const { writtenColumn }: typeof import('./rewrite/insertions') = require('./rewrite/insertions');
    column = writtenColumn((origin.rewrittenLines ??= origin.rewritten.split('\n'))[engineLine - 1], column);
  }
  let line = Math.max(1, engineLine - origin.headLines);
  column = columnAsOnV8(origin, line, line === 1 ? Math.max(1, column - origin.headColumns) : column);
  if (line === 1) column = Math.max(1, column + (origin.columnOffset ?? 0));
  line += origin.lineOffset ?? 0;
  return (followsMap && origin.map?.original(line, column)) || { file: origin.name, line, column };
}

/** For src/engine/stacks.c. */
export function placeAt(key: string, engineLine: number, engineColumn: number): string {
  const { file, line } = locate(key, engineLine, engineColumn, true);
  return `${file}:${line}`;
}

function selectFrames(raw: RawFrames, limit: number, followsMaps: boolean): Frame[] {
  const frames: Frame[] = [];
  for (let at = 0; at < raw.length && frames.length < limit; at += 5) {
    const name = typeof raw[at] === 'string' && raw[at] !== '<eval>' ? (raw[at] as string) : '';
    if (!raw[at + 2] && UNSEEN_NATIVES.has(name)) continue;
    const place = locate((raw[at + 1] ?? '') as string, raw[at + 2] as number, raw[at + 3] as number, followsMaps);
    frames.push({
      name,
      file: place.file,
      line: place.line,
      column: place.column,
      isConstructor: raw[at + 4] as boolean,
    });
  }
  return frames;
}

export function formatFrame({ name, file, line, column, isConstructor }: Frame): string {
  const place = line ? `${file || '<anonymous>'}:${line}:${column}` : '<anonymous>';
  return isConstructor ? `new ${name || '<anonymous>'} (${place})` : name ? `${name} (${place})` : place;
}

function headingOf(error: object): string {
  try {
    // An error of Node's has a `toString` of its own, which adds its code.
    const own = Object.getOwnPropertyDescriptor(error, 'toString')?.value;
    return (own?.name === 'toStringWithCode' ? own : errorToString).call(error);
  } catch {
    return '<error>';
  }
}

let isPreparing = false;

/** The value of `error.stack`. `maker` is the `Error` of the realm that captured the frames. */
export function formatStack(error: object, raw: RawFrames, limit: number, maker: ErrorClass): unknown {
  const owner = typeof maker.prepareStackTrace === 'function' ? maker : (Error as ErrorClass);
  const { prepareStackTrace } = owner;
  if (typeof prepareStackTrace !== 'function' || isPreparing) {
    let text = headingOf(error);
    for (const frame of selectFrames(raw, limit, true)) text += `\n    at ${formatFrame(frame)}`;
    return text;
  }
  const { CallSite }: typeof import('./call-sites') = require('./call-sites');
  isPreparing = true;
  try {
    // As on Node it gets the generated places, since such a function often follows maps by itself.
    return prepareStackTrace.call(
      owner,
      error,
      selectFrames(raw, limit, false).map((frame) => new CallSite(frame)),
    );
  } finally {
    isPreparing = false;
  }
}

// `at name (file:1:2)`, `at name (<anonymous>)` or `at file:1:2`.
const FRAME = /^ {4}at (?:(?!\/|file:)(.*?) \((.*?)(?::(\d+):(\d+))?\)|(.*):(\d+):(\d+))$/gm;

/** The frames that an error's stack lists. It never throws. */
export function framesOf(error: unknown): Frame[] {
  try {
    const stack = (error as Error | undefined)?.stack;
    if (typeof stack !== 'string') return [];
    // A message may quote another stack.
    const { message } = error as Error;
    const list = stack.slice(message && stack.includes(message) ? stack.indexOf(message) + message.length : 0);
    return Array.from(list.matchAll(FRAME), (parts) => ({
      name: parts[1] ?? '',
      file: parts[2] === '<anonymous>' ? '' : (parts[2] ?? parts[5]),
      line: Number(parts[3] ?? parts[6] ?? 0),
      column: Number(parts[4] ?? parts[7] ?? 0),
    }));
  } catch {
    return [];
  }
}

/** At most `limit` frames, from the caller of `above` on, as a stack would list them. */
export function framesBelow(above: AnyFunction, limit: number, followsMap = true): Frame[] {
  return selectFrames(binding('realms').framesBelow(above, limit), limit, followsMap);
}

export function runningFrames(): Frame[] {
  return framesBelow(runningFrames, 2 ** 16);
}

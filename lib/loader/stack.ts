/** Stacks as V8 writes them, made from the engine's text when first read. src/api/language/stack_traces.c captures it. */
import { wrapperWidths } from './compile';

export interface Frame {
  /** Empty if the function has none. */
  name: string;
  /** Empty for a native function, whose line is 0. */
  file: string;
  line: number;
  column: number;
}

type ErrorStatics = { stackTraceLimit?: unknown; prepareStackTrace?: unknown };

const native = binding('compile');
const library = binding('library');
const errorStatics = Error as ErrorStatics;
const errorToString = Error.prototype.toString;

// The engine writes `at name (file:1:2)`, `at name (native)`, or `at file:1:2` for the place of a syntax error.
const FRAME = /^ {4}at (?:(?!\/|file:)(.*?) \((.*?)(?::(\d+):(\d+))?\)|(.*):(\d+):(\d+))$/gm;

/** Natives that V8 has no frame for. */
const UNSEEN_NATIVES = new Set(['', 'call', 'apply', 'construct', 'runCode', 'evaluateModule', 'invoke']);

function parseFrames(text: string): Frame[] {
  const frames: Frame[] = [];
  FRAME.lastIndex = 0;
  for (let parts = FRAME.exec(text); parts; parts = FRAME.exec(text)) {
    const line = Number(parts[3] ?? parts[6] ?? 0);
    const name = parts[1] === undefined || parts[1] === '<anonymous>' || parts[1] === '<eval>' ? '' : parts[1];
    const file = parts[2] === 'native' || parts[2] === '<anonymous>' ? '' : (parts[2] ?? parts[5]);
    frames.push({ name, file, line, column: Number(parts[4] ?? parts[7] ?? 0) });
  }
  return frames;
}

/** How many frames to drop so that `above` is the last one dropped. The engine tells only names and files. */
function depthOf(frames: Frame[], above: unknown): number {
  if (typeof above !== 'function') return above === null ? 0 : 1;
  const { name, fileName = '' } = above as { name: string; fileName?: string };
  // The first frame is the native that captured them.
  return Math.max(1, frames.findIndex((frame) => frame.name === name && frame.file === fileName) + 1);
}

function selectFrames(raw: string, limit: number, above: unknown): Frame[] {
  const all = parseFrames(raw);
  const frames: Frame[] = [];
  for (let i = depthOf(all, above); i < all.length && frames.length < limit; i++) {
    const frame = all[i];
    if (frame.line === 1) frame.column = Math.max(1, frame.column - (wrapperWidths.get(frame.file) ?? 0));
    if (library.isLoaded('loader/rewrite/insertions')) {
      frame.column = require<typeof import('./rewrite/insertions')>('./rewrite/insertions').writtenColumn(frame);
    }
    if (frame.file || !UNSEEN_NATIVES.has(frame.name)) frames.push(frame);
  }
  return frames;
}

export function formatFrame({ name, file, line, column }: Frame): string {
  const place = line > 0 ? `${file}:${line}:${column}` : file || '<anonymous>';
  return name ? `${name} (${place})` : place;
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

/** The value of `error.stack`, from the engine's text. Frames down to the function `above` are left out;
 * null means that the engine captured them by itself. */
export function formatStack(error: object, raw: string, limit: number, above?: unknown): unknown {
  const frames = selectFrames(raw, limit, above);
  const { prepareStackTrace } = errorStatics;
  if (typeof prepareStackTrace !== 'function' || isPreparing) {
    let text = headingOf(error);
    for (const frame of frames) text += `\n    at ${formatFrame(frame)}`;
    return text;
  }
  const { CallSite }: typeof import('./call-sites') = require('./call-sites');
  isPreparing = true;
  try {
    return prepareStackTrace.call(
      errorStatics,
      error,
      frames.map((frame) => new CallSite(frame)),
    );
  } finally {
    isPreparing = false;
  }
}

/** An error that the engine itself throws has the engine's kind of stack. This gives it V8's; other values stay. */
export function repairStack(error: unknown): void {
  if (!Error.isError(error)) return;
  const raw = Object.getOwnPropertyDescriptor(error, 'stack')?.value;
  if (typeof raw !== 'string' || (raw !== '' && !raw.startsWith('    at '))) return;
  Reflect.set(error, 'stack', formatStack(error, raw, Number(errorStatics.stackTraceLimit), null));
}

/** The frames that an error's stack lists. It never throws. */
export function framesOf(error: unknown): Frame[] {
  try {
    repairStack(error);
    const stack = (error as Error | undefined)?.stack;
    if (typeof stack !== 'string') return [];
    // A message may quote another stack.
    const { message } = error as Error;
    return parseFrames(stack.slice(message && stack.includes(message) ? stack.indexOf(message) + message.length : 0));
  } catch {
    return [];
  }
}

/** Every frame that is running, natives included. */
export function runningFrames(): Frame[] {
  return parseFrames(native.captureFrames());
}

/** At most `limit` frames, from the caller of `above` on, as a stack would list them. */
export function framesBelow(above: AnyFunction, limit: number): Frame[] {
  return selectFrames(native.captureFrames(), limit, above);
}

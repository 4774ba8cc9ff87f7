/** The text of an uncaught error, for any host. */
import { origins } from './compile';
import { type Frame, framesOf } from './stack';

/** A minified line is shown only around the fault. */
const WIDEST_LINE = 200;

export function show(value: unknown): string {
  try {
    return require<typeof import('../base/inspect/inspect')>('../base/inspect/inspect').inspect(value);
  } catch {
    return String((Error.isError(value) && value.stack) || '[a value that cannot be shown]');
  }
}

/** The text that places under this name count in, if it can still be had. */
export function sourceNamed(name: string): string | undefined {
  for (const origin of [...origins.values()].reverse()) {
    if (origin.name === name && !origin.map)
      return '\n'.repeat(Math.min(Math.max(origin.lineOffset ?? 0, 0), 1e6)) + origin.source;
    const content = origin.map?.contentOf(name);
    if (content !== undefined) return content;
  }
  try {
    const { readText }: typeof import('../base/files') = require('../base/files');
    return readText(name.startsWith('file://') ? decodeURIComponent(name.slice(7).replace(/[?#].*/, '')) : name);
  } catch {
    return undefined;
  }
}

/** The innermost frame of the program's own. */
export function placeOf(error: unknown): Frame | undefined {
  return framesOf(error).find(({ file, line }) => line > 0 && !/^(rondo:|<input>)/.test(file));
}

function excerpt({ file, line, column }: Frame): string {
  const text = sourceNamed(file)?.split('\n', line)[line - 1]?.trimEnd();
  if (text === undefined) return `${file}:${line}\n`;
  const start = text.length > WIDEST_LINE ? Math.max(0, column - WIDEST_LINE / 2) : 0;
  const indent = text.slice(start, column - 1).replace(/[^\t]/g, ' ');
  return `${file}:${line}\n${text.slice(start, start + WIDEST_LINE)}\n${indent}^\n\n`;
}

const excerpted = new WeakSet<object>();

/** Puts the line of source ahead of an error's stack, once. */
export function addExcerpt(error: unknown): void {
  const place = Error.isError(error) && !excerpted.has(error) && placeOf(error);
  if (!place) return;
  excerpted.add(error);
  Reflect.set(error, 'stack', excerpt(place) + error.stack);
}

/** File and line, the source line, and then the error with its stack. */
export function describeFailure(error: unknown): string {
  const place = !excerpted.has(error as object) && placeOf(error);
  if (place) return `${excerpt(place)}${show(error)}\n`;
  return `${Error.isError(error) ? '' : 'Uncaught '}${show(error)}\n`;
}

const isInPackage = (place: string) => place.includes('/node_modules/');
const packageOf = (frame: string) => /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(frame)?.[1];

function fold(text: string): string {
  return text
    .replace(/\n +at (?:.* \()?rondo:.*\d\)?(?=( \{)?$)/gm, '')
    .replace(/^ +at .*\/node_modules\/.*\d\)?(?:\n +at .*(?:\/node_modules\/.*\d\)?|<anonymous>\)))+/gm, (run) => {
      const frames = run.split('\n');
      const packages = new Set(frames.map(packageOf).filter(Boolean));
      return `${/^ +/.exec(run)}… ${frames.length} frames in ${[...packages].join(', ')}`;
    });
}

/** The same for a page, where most of a stack is the framework's: the source line is the app's, and the rest is folded. */
export function describeFolded(error: unknown): string {
  const own = framesOf(error).find(({ file, line }) => line > 0 && file[0] === '/' && !isInPackage(file));
  return fold(own && !excerpted.has(error as object) ? `${excerpt(own)}${show(error)}\n` : describeFailure(error));
}

/** The name of the absent API whose use made the engine throw this. */
function absentApiBehind(error: Error, message: string): string | undefined {
  if (!/ is not (defined|a function|a constructor)$|^Cannot read properties of undefined|an export named/.test(message))
    return undefined;
  const before = () => {
    const place = placeOf(error);
    const line = place && sourceNamed(place.file)?.split('\n', place.line)[place.line - 1];
    return (place && line?.slice(Math.max(0, place.column - WIDEST_LINE), place.column)) ?? '';
  };
  return require<typeof import('./absent-apis')>('./absent-apis').findAbsent(message, before);
}

/** An API that rondo lacks is rondo's failure, not the program's. */
export function refuseIfUnsupported(error: unknown): void {
  if (!Error.isError(error)) return;
  const own = (key: string) => Object.getOwnPropertyDescriptor(error, key)?.value;
  const message = own('message');
  if (typeof message !== 'string') return;
  const absent = absentApiBehind(error, message);
  if (!absent && own('code') !== 'ERR_RONDO_UNSUPPORTED') return;
  const place = placeOf(error);
  const cause = absent ? `${absent} is not implemented in rondo` : message;
  binding('loop').refuse(cause + (place ? ` (called at ${place.file}:${place.line})` : ''));
}

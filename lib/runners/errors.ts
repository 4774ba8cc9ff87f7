/** A test's error as a report shows it. Runners hand over errors, copies of errors, and any other value. */
import { show } from '../loader/failure';

interface ErrorLike {
  name?: unknown;
  message?: unknown;
  stack?: unknown;
  code?: unknown;
  diff?: unknown;
  cause?: unknown;
}

const MOST_FRAMES = 6;
const MOST_CAUSES = 3;

const isErrorLike = (value: unknown): value is ErrorLike => typeof (value as ErrorLike | null)?.message === 'string';

/** The frames of the project's own code. If it has none, those of its packages say more than nothing. */
export function framesIn(stack: unknown): string[] {
  const frames = (`${stack}`.match(/^ +at .*:\d+:\d+\)?$/gm) ?? []).filter((frame) => !/[( ](rondo|node):/.test(frame));
  const own = frames.filter((frame) => !frame.includes('/node_modules/'));
  return own.length > 0 ? own.slice(0, MOST_FRAMES) : frames.slice(0, 1);
}

export function describeError(error: unknown, causes = MOST_CAUSES): string {
  if (!isErrorLike(error)) return typeof error === 'string' ? error : show(error);
  const lines = [`${error.name ?? 'Error'}: ${error.message}`.trimEnd()];
  if (typeof error.diff === 'string' && error.diff.includes('\n')) lines.push('', error.diff.trimEnd(), '');
  lines.push(...framesIn(error.stack));
  if (error.cause !== undefined && causes > 0) lines.push(`Caused by: ${describeError(error.cause, causes - 1)}`);
  return lines.join('\n').replace(/\x1b\[[\d;]*m/g, '');
}

export function isRondosLimit(error: unknown, causes = MOST_CAUSES): boolean {
  if (!isErrorLike(error)) return false;
  return error.code === 'ERR_RONDO_UNSUPPORTED' || (causes > 0 && isRondosLimit(error.cause, causes - 1));
}

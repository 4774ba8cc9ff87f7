import process = require('../process');
import { invalidArgType } from '../../base/errors';
import { optionValues } from '../../base/node-options';
import { validateString } from '../../base/validate';

type Warning = Error & { code?: string; detail?: string };

const O_WRONLY = 1;

const { nextTick, write } = binding('loop');

interface Details {
  type?: unknown;
  code?: unknown;
  ctor?: unknown;
  detail?: unknown;
}

/** The details are an object, or `type`, `code` and `ctor` in a row, where a function ends the row early. */
function readDetails(details: unknown[]): Details {
  const [first] = details;
  if (typeof first === 'object' && first !== null && !Array.isArray(first)) return first;
  const at = details.findIndex((each) => typeof each === 'function');
  const [type, code] = at < 0 ? details : details.slice(0, at);
  return { type, code, ctor: details[at] };
}

export function emitWarning(cause: unknown, ...details: unknown[]): void {
  const { type, code, ctor, detail } = readDetails(details);
  if (type !== undefined) validateString(type, 'type');
  if (code !== undefined) validateString(code, 'code');
  if (typeof cause !== 'string' && !(cause instanceof Error))
    throw invalidArgType('warning', ['Error', 'string'], cause);

  const warning: Warning = typeof cause === 'string' ? new Error(cause) : cause;
  if (typeof cause === 'string') {
    warning.name = type || 'Warning';
    if (code !== undefined) warning.code = code;
    if (typeof detail === 'string') warning.detail = detail;
    (Error as { captureStackTrace?(target: object, origin: unknown): void }).captureStackTrace?.(
      warning,
      ctor ?? process.emitWarning,
    );
  }

  const isDeprecation = warning.name === 'DeprecationWarning';
  if (isDeprecation && process.noDeprecation) return;
  const isFatal = isDeprecation && process.throwDeprecation;
  nextTick(() => {
    if (isFatal) throw warning;
    process.emit('warning', warning);
  });
}

/** The listener that `process` starts with. */
export function print(warning: unknown): void {
  if (!(warning instanceof Error) || process.env.NODE_NO_WARNINGS === '1') return;
  const { name, code, detail, stack } = warning as Warning;
  const isDeprecation = name === 'DeprecationWarning';
  if (isDeprecation && process.noDeprecation) return;
  if (optionValues('--disable-warning').some((disabled) => disabled === name || disabled === code)) return;
  const traced = process.traceProcessWarnings || (isDeprecation && process.traceDeprecation);
  const summary = typeof warning.toString === 'function' ? `${warning}` : Error.prototype.toString.call(warning);
  const text = `(node:${process.pid}) ${code ? `[${code}] ` : ''}${traced && stack ? stack : summary}`;
  const lines = typeof detail === 'string' ? `${text}\n${detail}\n` : `${text}\n`;
  const file = optionValues('--redirect-warnings').at(-1) ?? process.env.NODE_REDIRECT_WARNINGS;
  const { O_CREAT, O_APPEND } = binding('fs').openFlags();
  const isWritten =
    file && binding('fs').writeFile(null, '', file, O_WRONLY | O_CREAT | O_APPEND, 0o666, lines) === undefined;
  if (!isWritten) write(2, lines);
}

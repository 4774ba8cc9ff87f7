/** What Node does with promises that were rejected and not handled. */
import type { Rejection } from '../../base/host';
import process = require('../process');
import { refuseIfUnsupported, show } from '../../loader/failure';
import { raise } from './lifecycle';
import { optionValues } from '../../base/node-options';

const loop = binding('loop');

/** https://nodejs.org/api/cli.html#--unhandled-rejectionsmode. Node 10 warns, but only if nobody listens. */
const mode = optionValues('--unhandled-rejections').at(-1) ?? (loop.rules.rejectionIsFatal ? 'throw' : 'warn-briefly');

// Programs match these warnings by their text.
const EXPLANATION =
  'This error originated either by throwing inside of an async function without a catch block, or by rejecting a ' +
  'promise which was not handled with .catch().';

const ADVICE =
  ' To terminate the node process on unhandled promise rejection, use the CLI flag `--unhandled-rejections=strict` ' +
  '(see https://nodejs.org/api/cli.html#cli_unhandled_rejections_mode).';

const ids = new WeakMap<Promise<unknown>, number>();
let lastId = 0;

function hasStack(reason: unknown): reason is Error {
  try {
    return typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack');
  } catch {
    return false;
  }
}

const summary = (reason: unknown) => (typeof reason === 'string' ? reason : show(reason));

function asError(reason: unknown): unknown {
  if (hasStack(reason)) return reason;
  const error = new Error(`${EXPLANATION} The promise rejected with the reason "${summary(reason)}".`);
  Object.defineProperty(error, 'name', { value: 'UnhandledPromiseRejection', writable: true, configurable: true });
  return Object.assign(error, { code: 'ERR_UNHANDLED_REJECTION' });
}

function warn(reason: unknown, id: number): void {
  refuseIfUnsupported(reason);
  const advice = mode === 'warn-briefly' ? '' : ADVICE;
  const type = 'UnhandledPromiseRejectionWarning';
  process.emitWarning(hasStack(reason) ? `${reason.stack}` : summary(reason), type);
  process.emitWarning(`Unhandled promise rejection. ${EXPLANATION}${advice} (rejection id: ${id})`, type);
}

function reportUnhandled([promise, reason, context]: Rejection): void {
  loop.context = context;
  const id = ++lastId;
  ids.set(promise, id);
  if (mode === 'strict') raise(asError(reason), 'unhandledRejection');
  const wasHeard = process.emit('unhandledRejection', reason, promise);
  if (mode === 'none' || (wasHeard && mode !== 'warn')) return;
  if (mode === 'throw') raise(asError(reason), 'unhandledRejection');
  else warn(reason, id);
  if (mode === 'warn-with-error-code') process.exitCode = 1;
}

function reportHandled(promise: Promise<unknown>): void {
  const id = ids.get(promise);
  if (!ids.delete(promise) || process.emit('rejectionHandled', promise)) return;
  const message = `Promise rejection was handled asynchronously (rejection id: ${id})`;
  process.emitWarning(message, 'PromiseRejectionHandledWarning');
}

export function reportRejections(unhandled: Rejection[], handled: Promise<unknown>[]): void {
  for (const promise of handled) loop.invoke(reportHandled, undefined, promise);
  // Today's Node drops the rest of the batch when a listener throws.
  if (loop.rules.rejectionIsFatal) loop.invoke(() => unhandled.forEach(reportUnhandled));
  else for (const rejection of unhandled) loop.invoke(reportUnhandled, undefined, rejection);
}

/** Uncaught errors and unhandled rejections in a window or a worker. */
import { describeFolded, placeOf, refuseIfUnsupported } from '../loader/failure';
import { ErrorEvent, fire, PromiseRejectionEvent } from '../web/events';
import { urlOfScript } from '../web/url/site';

const loop = binding('loop');

export interface ErrorDetails {
  message: string;
  filename: string;
  lineno: number;
  colno: number;
  error?: unknown;
}

/** An exception in a listener of `error` fires no further event. */
let isReporting = false;

/** Fires `error` at the global object. Unless that is cancelled, `text` is printed, or a worker passes it on. */
export function reportErrorEvent(details: ErrorDetails, text: string | (() => string)): void {
  const describe = typeof text === 'string' ? () => text : text;
  if (isReporting) {
    loop.write(2, describe());
    return;
  }
  isReporting = true;
  try {
    if (!fire(globalThis, new ErrorEvent('error', { ...details, cancelable: true }))) return;
  } finally {
    isReporting = false;
  }
  if (loop.scope === 'worker') {
    const { message, filename, lineno, colno } = details;
    const { tellParent }: typeof import('./parent-link') = require('./parent-link');
    tellParent({ details: { message, filename, lineno, colno }, text: describe() });
  } else {
    fail(describe());
  }
}

function fail(text: string): void {
  loop.status = 1;
  loop.printFailure(text);
}

function summarize(error: unknown): string {
  try {
    return `Uncaught ${String(error)}`;
  } catch {
    return 'Uncaught exception';
  }
}

export function reportUncaught(error: unknown): void {
  refuseIfUnsupported(error);
  const place = placeOf(error);
  const filename = place ? urlOfScript(place.file) : '';
  const details = { message: summarize(error), filename, lineno: place?.line ?? 0, colno: place?.column ?? 0, error };
  reportErrorEvent(details, () => describeFolded(error));
}

/** @global window worker enumerable */
export function reportError(...args: [error: unknown]): void {
  if (args.length < 1) throw new TypeError('reportError: 1 argument required, but only 0 present');
  loop.reportException(args[0]);
}

/** Those whose event is queued, with their reasons. */
const awaitingEvent = new Map<Promise<unknown>, unknown>();
/** Those whose event has been fired, and which had no handler at its end. */
const outstanding = new WeakMap<Promise<unknown>, { reason: unknown }>();

/** https://html.spec.whatwg.org/multipage/webappapis.html#notify-about-rejected-promises */
function notifyAbout(promise: Promise<unknown>): void {
  if (!awaitingEvent.has(promise)) return;
  const reason = awaitingEvent.get(promise);
  refuseIfUnsupported(reason);
  if (fire(globalThis, new PromiseRejectionEvent('unhandledrejection', { promise, reason, cancelable: true }))) {
    const text = describeFolded(reason).replace(/^Uncaught /, 'Uncaught (in promise) ');
    if (loop.scope === 'worker') loop.write(2, text);
    else fail(text);
  }
  if (awaitingEvent.delete(promise)) outstanding.set(promise, { reason });
}

export function reportRejections(unhandled: [Promise<unknown>, unknown][], handled: Promise<unknown>[]): void {
  for (const promise of handled) {
    const known = outstanding.get(promise);
    if (awaitingEvent.delete(promise) || !known) continue;
    loop.queueTask('dom', 'rejectionhandled', () => {
      fire(globalThis, new PromiseRejectionEvent('rejectionhandled', { promise, reason: known.reason }));
    });
  }
  if (unhandled.length === 0) return;
  for (const [promise, reason] of unhandled) awaitingEvent.set(promise, reason);
  loop.queueTask('dom', 'unhandledrejection', () => {
    for (const [promise] of unhandled) notifyAbout(promise);
  });
}

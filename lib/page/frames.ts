/** Animation frames and idle callbacks. The loop decides when a frame or an idle period comes. */
import { defineInterface, illegalConstructor } from '../web/webidl';

const browser = binding('browser');
const loop = binding('loop');
const trace = binding('trace');

function checkCallback(callback: unknown, name: string): void {
  if (typeof callback !== 'function') throw new TypeError(`${name}: the callback is not a function`);
}

const frameCallbacks = new Map<number, (time: number) => void>();
let lastFrameId = 0;
let frameIsRequested = false;

function runFrame(): void {
  frameIsRequested = false;
  const time = loop.now();
  const last = lastFrameId;
  for (const [id, callback] of frameCallbacks) {
    if (id > last) break;
    frameCallbacks.delete(id);
    trace.begins?.('frames', id);
    loop.invoke(callback, undefined, time);
    trace.ends?.('frames', id);
  }
}

/** @global window worker enumerable */
export function requestAnimationFrame(callback: (time: number) => void): number {
  checkCallback(callback, 'requestAnimationFrame');
  if (!frameIsRequested) browser.requestFrame(runFrame);
  frameIsRequested = true;
  frameCallbacks.set(++lastFrameId, callback);
  trace.requested?.('frames', lastFrameId, callback);
  return lastFrameId;
}

/** @global window worker enumerable */
export function cancelAnimationFrame(id: number): void {
  trace.cancelled?.('frames', id >>> 0);
  if (!frameCallbacks.delete(id >>> 0) || frameCallbacks.size > 0) return;
  browser.requestFrame(null);
  frameIsRequested = false;
}

/** @global window */
export class IdleDeadline {
  #end: number | undefined;

  constructor(...[key, end]: [key?: unknown, end?: number]) {
    if (key !== idleRequests) throw illegalConstructor();
    this.#end = end;
  }

  get didTimeout(): boolean {
    return this.#end === undefined;
  }

  timeRemaining(): number {
    return this.#end === undefined ? 0 : Math.max(0, Math.min(this.#end - loop.now(), browser.idleTimeLeft()));
  }
}
defineInterface(IdleDeadline);

const idleRequests = new Map<number, { callback: (deadline: IdleDeadline) => void; timer?: Timeout }>();
let lastIdleId = 0;
let idleIsRequested = false;

function requestIdlePeriod(): void {
  if (!idleIsRequested) browser.requestIdlePeriod(runIdlePeriod);
  idleIsRequested = true;
}

function forgetIdleRequest(id: number): void {
  idleRequests.get(id)?.timer?.close();
  if (!idleRequests.delete(id) || idleRequests.size > 0) return;
  browser.requestIdlePeriod(null);
  idleIsRequested = false;
}

function runIdleCallback(id: number, end: number | undefined): void {
  const request = idleRequests.get(id);
  if (!request) return;
  forgetIdleRequest(id);
  trace.begins?.('idle', id);
  loop.invoke(request.callback, undefined, new IdleDeadline(idleRequests, end));
  trace.ends?.('idle', id);
}

/** It runs only earlier requests, and ends when anything else could run. */
function runIdlePeriod(): void {
  idleIsRequested = false;
  const end = loop.now() + browser.idleTimeLeft();
  const last = lastIdleId;
  for (const id of idleRequests.keys()) {
    if (id > last) break;
    runIdleCallback(id, end);
    if (browser.hasRunnableTask() || browser.idleTimeLeft() <= 0 || loop.now() >= end) break;
  }
  if (idleRequests.size > 0) requestIdlePeriod();
}

/** @global window enumerable */
export function requestIdleCallback(
  callback: (deadline: IdleDeadline) => void,
  options?: { timeout?: number },
): number {
  checkCallback(callback, 'requestIdleCallback');
  const id = ++lastIdleId;
  const timeout = (options?.timeout ?? 0) >>> 0;
  const timer = timeout ? binding('timers').startTimer(() => runIdleCallback(id, undefined), timeout) : undefined;
  idleRequests.set(id, { callback, timer });
  trace.requested?.('idle', id, callback);
  requestIdlePeriod();
  return id;
}

/** @global window enumerable */
export function cancelIdleCallback(id: number): void {
  trace.cancelled?.('idle', id >>> 0);
  forgetIdleRequest(id >>> 0);
}

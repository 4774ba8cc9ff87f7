/** Frames and idle callbacks. The loop decides when a frame or an idle period comes. */
import { defineInterface, illegalConstructor } from '../web/webidl';

const browser = binding('browser');
const loop = binding('loop');
const trace = binding('trace');

export function checkCallback(callback: unknown, name: string): void {
  if (typeof callback !== 'function') throw new TypeError(`${name}: the callback is not a function`);
}

const frameCallbacks = new Map<number, (time: number) => void>();
let lastFrameId = 0;
let frameIsRequested = false;

/** What a frame does, in order. https://html.spec.whatwg.org/multipage/webappapis.html#update-the-rendering */
const STEPS = ['events', 'callbacks', 'styles', 'sizes', 'focus', 'intersections'] as const;
type Step = (typeof STEPS)[number];
const waiting = new Map<Step, Set<() => void>>();
let isRendering = false;

function runCallbacks(time: number): void {
  const last = lastFrameId;
  for (const [id, callback] of frameCallbacks) {
    if (id > last) break;
    frameCallbacks.delete(id);
    trace.begins?.('frames', id);
    loop.invoke(callback, undefined, time);
    trace.ends?.('frames', id);
  }
}

function runFrame(): void {
  frameIsRequested = false;
  isRendering = true;
  const time = loop.now();
  for (const step of STEPS) {
    if (step === 'callbacks') runCallbacks(time);
    const actions = waiting.get(step);
    waiting.delete(step);
    if (actions) for (const action of actions) action();
  }
  isRendering = false;
  if (waiting.size > 0) requestFrame();
}

function requestFrame(): void {
  if (!frameIsRequested) browser.requestFrame(runFrame);
  frameIsRequested = true;
}

function withdrawIdleFrame(): void {
  if (frameCallbacks.size > 0 || waiting.size > 0) return;
  browser.requestFrame(null);
  frameIsRequested = false;
}

/** The action runs once, when a frame next comes to that step. Under Node's loop there are no frames. */
export function atStep(step: Exclude<Step, 'callbacks'>, action: () => void): void {
  if (loop.scope === 'node') return;
  waiting.set(step, (waiting.get(step) ?? new Set()).add(action));
  if (!isRendering) requestFrame();
}

/** @global window worker enumerable */
export function requestAnimationFrame(callback: (time: number) => void): number {
  checkCallback(callback, 'requestAnimationFrame');
  requestFrame();
  frameCallbacks.set(++lastFrameId, callback);
  trace.requested?.('frames', lastFrameId, callback);
  return lastFrameId;
}

/** @global window worker enumerable */
export function cancelAnimationFrame(id: number): void {
  trace.cancelled?.('frames', id >>> 0);
  if (frameCallbacks.delete(id >>> 0)) withdrawIdleFrame();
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

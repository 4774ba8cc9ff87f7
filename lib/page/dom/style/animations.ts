/** The timing of https://drafts.csswg.org/web-animations-1/. An animation runs and finishes, but changes no style. */
import { unsupported } from '../../../base/errors';
import { defineEventHandlers, EventTarget, fire } from '../../../web/events';
import { defineInterface } from '../../../web/webidl';
import type { Element } from '../elements/element';
import { dom, domError } from '../tree/native';
import { KeyframeEffect, retimers, type Timing } from './effects';

const loop = binding('loop');
const { startTimer } = binding('timers');

const runningOn = (element: Element) => (dom.stateOf<{ animations: Set<Animation> }>(element).animations ??= new Set());

/** @global window */
export class Animation extends EventTarget {
  id = '';
  #effect: KeyframeEffect | null = null;
  #playState: 'idle' | 'running' | 'paused' | 'finished' = 'idle';
  #rate = 1;
  /** How far it had got at the time `#since`. */
  #position = 0;
  #since = 0;
  #timer: Timeout | undefined;
  #finished: PromiseWithResolvers<Animation> | undefined;

  constructor(effect: KeyframeEffect | null = null) {
    super();
    this.#adopt(effect);
  }

  #adopt(effect: KeyframeEffect | null): void {
    if (effect !== null && !(effect instanceof KeyframeEffect)) throw new TypeError('The argument is not an effect.');
    if (this.#effect) retimers.delete(this.#effect);
    if (this.#effect?.target) runningOn(this.#effect.target).delete(this);
    this.#effect = effect;
    if (effect) retimers.set(effect, () => this.#enter(this.#playState, this.currentTime ?? 0));
  }

  get #length(): number {
    return this.#effect?.getComputedTiming().endTime ?? 0;
  }

  /** Where it finishes: at its start, if it runs backwards. */
  get #goal(): number {
    return this.#rate < 0 ? 0 : this.#length;
  }

  #enter(state: Animation['playState'], position: number): void {
    this.#timer?.close();
    this.#playState = state;
    this.#position = position;
    if (state === 'running') this.#since = loop.now();
    const target = this.#effect?.target;
    if (target) runningOn(target)[state === 'running' || state === 'paused' ? 'add' : 'delete'](this);
    const left = state === 'running' ? (this.#goal - position) / this.#rate : Number.NaN;
    if (Number.isFinite(left)) this.#timer = startTimer(() => this.finish(), Math.max(0, left));
  }

  get effect(): KeyframeEffect | null {
    return this.#effect;
  }

  set effect(effect: KeyframeEffect | null) {
    const position = this.currentTime ?? 0;
    this.#adopt(effect ?? null);
    this.#enter(this.#playState, position);
  }

  get playState(): 'idle' | 'running' | 'paused' | 'finished' {
    return this.#playState;
  }

  get currentTime(): number | null {
    if (this.#playState === 'idle') return null;
    if (this.#playState !== 'running') return this.#position;
    const position = this.#position + (loop.now() - this.#since) * this.#rate;
    return this.#rate < 0 ? Math.max(position, 0) : Math.min(position, this.#length);
  }

  set currentTime(time: number) {
    this.#enter(this.#playState === 'running' ? 'running' : 'paused', Math.min(Number(time), this.#length));
  }

  get startTime(): number | null {
    if (this.#playState === 'running') return this.#since - (this.#position / this.#rate || 0);
    return this.#playState === 'finished' ? this.#since : null;
  }

  set startTime(time: number | null) {
    if (time !== null) {
      if (this.#playState === 'finished') this.#finished = undefined;
      this.#enter('running', (loop.now() - time) * this.#rate);
    } else if (this.#playState === 'running') {
      this.pause();
    }
  }

  get playbackRate(): number {
    return this.#rate;
  }

  set playbackRate(rate: number) {
    if (!Number.isFinite(Number(rate))) throw new TypeError('The rate must be finite.');
    const position = this.currentTime ?? 0;
    this.#rate = Number(rate);
    this.#enter(this.#playState, position);
  }

  updatePlaybackRate(rate: number): void {
    this.playbackRate = rate;
  }

  reverse(): void {
    this.playbackRate = -this.#rate;
    this.play();
  }

  /** It starts at once, since it has no frame to wait for. */
  get ready(): Promise<Animation> {
    return Promise.resolve(this);
  }

  get pending(): boolean {
    return false;
  }

  get finished(): Promise<Animation> {
    this.#finished ??= Promise.withResolvers();
    if (this.#playState === 'finished') this.#finished.resolve(this);
    return this.#finished.promise;
  }

  play(): void {
    const position = this.currentTime;
    const startsOver = position === null || (this.#playState === 'finished' && position === this.#goal);
    const start = this.#rate < 0 ? this.#length : 0;
    if (startsOver && start === Infinity)
      throw domError('InvalidStateError', 'An endless animation has no end to start from.');
    if (this.#playState === 'finished') this.#finished = undefined;
    this.#enter('running', startsOver ? start : position);
  }

  pause(): void {
    this.#enter('paused', this.currentTime ?? 0);
  }

  finish(): void {
    if (!Number.isFinite(this.#goal)) throw domError('InvalidStateError', 'An endless animation cannot be finished.');
    if (this.#playState === 'finished') return;
    // From here on, this is its start time.
    this.#since = this.startTime ?? this.#since;
    this.#enter('finished', this.#goal);
    this.#finished?.resolve(this);
    loop.queueTask('dom', 'animation', () => fire(this, 'finish'));
  }

  cancel(): void {
    if (this.#playState === 'idle') return;
    this.#enter('idle', 0);
    if (this.#finished) {
      this.#finished.reject(domError('AbortError', 'The animation was cancelled.'));
      loop.forgetRejection(this.#finished.promise);
    }
    this.#finished = undefined;
    loop.queueTask('dom', 'animation', () => fire(this, 'cancel'));
  }
}
defineEventHandlers(Animation.prototype, ['finish', 'cancel']);
defineInterface(Animation);

export function animate(element: Element, timing: Timing | undefined): Animation {
  const { id = '', timeline } = (typeof timing === 'object' && timing) || {};
  if (timeline !== undefined) throw unsupported('The timeline of an animation');
  const animation = new Animation(new KeyframeEffect(element, null, timing));
  animation.id = `${id}`;
  animation.play();
  return animation;
}

export const animationsOf = (element: Element): Animation[] => [...runningOn(element)];

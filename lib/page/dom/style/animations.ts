/** The timing of https://drafts.csswg.org/web-animations-1/. An animation runs and finishes, but changes no style. */
import { unsupported } from '../../../base/errors';
import { defineEventHandlers, EventTarget, fire } from '../../../web/events';
import { defineInterface } from '../../../web/webidl';
import type { Element } from '../elements/element';
import { dom, domError } from '../tree/native';

const loop = binding('loop');
const { startTimer } = binding('timers');

export type Timing =
  | number
  | {
      duration?: number | string;
      delay?: number;
      endDelay?: number;
      iterations?: number;
      id?: string;
      timeline?: unknown;
    };

const runningOn = (element: Element) => (dom.stateOf<{ animations: Set<Animation> }>(element).animations ??= new Set());

/** @global window */
export class Animation extends EventTarget {
  id = '';
  #target: Element | undefined;
  #length: number;
  #playState: 'idle' | 'running' | 'paused' | 'finished' = 'idle';
  /** While it runs, the time at which it was at its start. Otherwise how far it has got. */
  #time = 0;
  #timer: Timeout | undefined;
  #finished: PromiseWithResolvers<Animation> | undefined;

  constructor(...[target, length = 0]: [target?: Element, length?: number]) {
    super();
    this.#target = dom.isNode(target) ? target : undefined;
    this.#length = length;
  }

  #enter(state: Animation['playState'], position: number): void {
    this.#timer?.close();
    this.#playState = state;
    this.#time = state === 'running' ? loop.now() - position : position;
    if (this.#target) runningOn(this.#target)[state === 'running' || state === 'paused' ? 'add' : 'delete'](this);
    if (state === 'running' && Number.isFinite(this.#length))
      this.#timer = startTimer(() => this.finish(), this.#length - position);
  }

  get playState(): 'idle' | 'running' | 'paused' | 'finished' {
    return this.#playState;
  }

  get currentTime(): number | null {
    if (this.#playState === 'idle') return null;
    return this.#playState === 'running' ? Math.min(loop.now() - this.#time, this.#length) : this.#time;
  }

  set currentTime(time: number) {
    this.#enter(this.#playState === 'running' ? 'running' : 'paused', Math.min(Number(time), this.#length));
  }

  get finished(): Promise<Animation> {
    this.#finished ??= Promise.withResolvers();
    if (this.#playState === 'finished') this.#finished.resolve(this);
    return this.#finished.promise;
  }

  play(): void {
    if (this.#playState === 'finished') this.#finished = undefined;
    this.#enter('running', this.#playState === 'finished' ? 0 : (this.currentTime ?? 0));
  }

  pause(): void {
    this.#enter('paused', this.currentTime ?? 0);
  }

  finish(): void {
    if (!Number.isFinite(this.#length)) throw domError('InvalidStateError', 'An endless animation cannot be finished.');
    if (this.#playState === 'finished') return;
    this.#enter('finished', this.#length);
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
  const {
    duration = 0,
    delay = 0,
    endDelay = 0,
    iterations = 1,
    id = '',
    timeline,
  } = typeof timing === 'object' ? (timing ?? {}) : { duration: timing };
  if (timeline !== undefined) throw unsupported('The timeline of an animation');
  if (Number(duration) < 0 || !(iterations >= 0))
    throw new TypeError('The duration and the iterations must not be negative.');
  const animation = new Animation(element, Math.max(0, delay + (Number(duration) * iterations || 0) + endDelay));
  animation.id = `${id}`;
  animation.play();
  return animation;
}

export const animationsOf = (element: Element): Animation[] => [...runningOn(element)];

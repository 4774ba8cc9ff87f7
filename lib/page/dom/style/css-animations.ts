/** The animations that CSS starts, and their events, which come at the start of a frame. */
import { countListeners, fire } from '../../../web/events';
import { defineInterface } from '../../../web/webidl';
import { atStep } from '../../frames';
import type { Element } from '../elements/element';
import { AnimationEvent, TransitionEvent } from './motion-events';
import { Animation } from './animations';
import { KeyframeEffect } from './effects';

const { startTimer } = binding('timers');

/** Fires the events of one transition or animation. */
class Announcer {
  #timer: Timeout | undefined;
  #iteration = 0;

  constructor(
    readonly kind: 'transition' | 'animation',
    readonly element: Element,
    readonly name: string,
    readonly delay: number,
    readonly duration: number,
    readonly iterations: number,
  ) {}

  announce(what: string, elapsed: number): void {
    const { kind, element, name } = this;
    const init = { bubbles: true, elapsedTime: Math.max(0, elapsed) / 1000 };
    atStep('events', () =>
      fire(
        element,
        kind === 'transition'
          ? new TransitionEvent(kind + what, { ...init, propertyName: name })
          : new AnimationEvent(kind + what, { ...init, animationName: name }),
      ),
    );
  }

  /** An endless animation would keep the page alive, so it repeats only for a listener on its own element. */
  #hasBoundaryAhead(): boolean {
    if (this.#iteration === 0) return true;
    if (this.duration <= 0 || this.#iteration >= this.iterations) return false;
    return Number.isFinite(this.iterations) || countListeners(this.element, 'animationiteration') > 0;
  }

  #passBoundary(): void {
    if (this.#iteration === 0) this.announce('start', -this.delay);
    else this.announce('iteration', this.#iteration * this.duration);
    this.#iteration++;
  }

  /** Goes on from that far into the animation. */
  run(time: number): void {
    this.stop();
    if (!this.#hasBoundaryAhead()) return;
    const boundary = this.delay + this.#iteration * this.duration;
    const pass = () => {
      this.#passBoundary();
      this.run(Math.max(time, boundary));
    };
    if (boundary <= time) pass();
    else this.#timer = startTimer(pass, boundary - time);
  }

  stop(): void {
    this.#timer?.close();
  }

  end(): void {
    this.stop();
    if (this.#iteration === 0) this.#passBoundary();
    this.announce('end', this.duration * this.iterations || 0);
    this.#iteration = 0;
  }
}

class StyleAnimation extends Animation {
  #announcer: Announcer;

  constructor(announcer: Announcer) {
    const { element, delay, duration, iterations } = announcer;
    super(
      new KeyframeEffect(element, null, {
        delay,
        duration: Math.max(0, duration),
        iterations: Math.max(0, iterations),
      }),
    );
    this.#announcer = announcer;
    if (announcer.kind === 'transition') announcer.announce('run', -announcer.delay);
    this.play();
  }

  play(): void {
    super.play();
    this.#announcer.run(this.currentTime ?? 0);
  }

  pause(): void {
    super.pause();
    this.#announcer.stop();
  }

  finish(): void {
    if (this.playState === 'finished') return;
    super.finish();
    this.#announcer.end();
  }

  cancel(): void {
    const { currentTime, playState } = this;
    super.cancel();
    this.#announcer.stop();
    if (currentTime !== null && playState !== 'finished')
      this.#announcer.announce('cancel', currentTime - this.#announcer.delay);
  }
}

/** @global window */
export class CSSTransition extends StyleAnimation {
  constructor(
    element: Element,
    readonly transitionProperty: string,
    delay: number,
    duration: number,
  ) {
    super(new Announcer('transition', element, transitionProperty, delay, duration, 1));
  }
}
defineInterface(CSSTransition);

/** @global window */
export class CSSAnimation extends StyleAnimation {
  isPausedByStyle = false;

  constructor(
    element: Element,
    readonly animationName: string,
    delay: number,
    duration: number,
    iterations: number,
  ) {
    super(new Announcer('animation', element, animationName, delay, duration, iterations));
  }

  followStyle(isPaused: boolean): void {
    this.isPausedByStyle = isPaused;
    if (isPaused && this.playState === 'running') this.pause();
    else if (!isPaused && this.playState === 'paused') this.play();
  }
}
defineInterface(CSSAnimation);

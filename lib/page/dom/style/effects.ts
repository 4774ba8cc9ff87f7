/** What an animation is of, and how long that takes. https://drafts.csswg.org/web-animations-1/#animation-effects */
import { unsupported } from '../../../base/errors';
import { defineInterface } from '../../../web/webidl';
import type { Element } from '../elements/element';
import { checkElement } from '../tree/facts';

const USUAL_TIMING = {
  delay: 0,
  direction: 'normal',
  duration: 'auto' as number | string,
  easing: 'linear',
  endDelay: 0,
  fill: 'auto',
  iterationStart: 0,
  iterations: 1,
};

type EffectTiming = typeof USUAL_TIMING;
export type Timing = number | (Partial<EffectTiming> & { id?: string; timeline?: unknown });

/** Tells an effect's animation that its length has changed. */
export const retimers = new WeakMap<KeyframeEffect, () => void>();

/** @global window */
export class KeyframeEffect {
  #target: Element | null;
  #timing = USUAL_TIMING;

  constructor(target: Element | null, _keyframes: unknown, timing: Timing | undefined = undefined) {
    if (target instanceof KeyframeEffect) throw unsupported('A copy of a KeyframeEffect');
    if (target !== null) checkElement(target);
    this.#target = target;
    this.updateTiming(typeof timing === 'object' ? (timing ?? {}) : { duration: timing });
  }

  get target(): Element | null {
    return this.#target;
  }

  getTiming(): EffectTiming {
    return { ...this.#timing };
  }

  getComputedTiming(): EffectTiming & { activeDuration: number; endTime: number } {
    const { delay, endDelay, fill, iterations } = this.#timing;
    const duration = Number(this.#timing.duration) || 0;
    const activeDuration = duration * iterations || 0;
    const endTime = Math.max(0, delay + activeDuration + endDelay);
    return { ...this.#timing, duration, fill: fill === 'auto' ? 'none' : fill, activeDuration, endTime };
  }

  updateTiming(changes: Partial<EffectTiming> = {}): void {
    const timing: Record<string, unknown> = {};
    for (const [name, old] of Object.entries(this.#timing)) {
      const value = changes[name as keyof EffectTiming] ?? old;
      timing[name] = typeof USUAL_TIMING[name as keyof EffectTiming] === 'number' ? Number(value) : value;
    }
    const { duration, iterations } = timing as EffectTiming;
    if (Number(duration) < 0 || !(iterations >= 0))
      throw new TypeError('The duration and the iterations must not be negative.');
    this.#timing = timing as EffectTiming;
    retimers.get(this)?.();
  }
}
defineInterface(KeyframeEffect);

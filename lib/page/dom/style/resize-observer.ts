/** https://drafts.csswg.org/resize-observer/. With no layout, a size changes only as `display` does. */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { atStep, checkCallback } from '../../frames';
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { checkElement, pathOf } from '../tree/facts';
import { watchPage } from './changes';
import { isDisplayed } from './computed';
import { boxOf, type DOMRect } from './geometry';

const loop = binding('loop');
const CREATE = Symbol('create');

/** @global window */
export class ResizeObserverSize {
  #box: DOMRect;

  constructor(key: symbol, box: DOMRect) {
    if (key !== CREATE) throw illegalConstructor();
    this.#box = box;
  }

  get inlineSize(): number {
    return this.#box.width;
  }

  get blockSize(): number {
    return this.#box.height;
  }
}
defineInterface(ResizeObserverSize);

type Sizes = readonly ResizeObserverSize[];

/** @global window */
export class ResizeObserverEntry {
  readonly contentRect: DOMRect;
  readonly contentBoxSize: Sizes;
  readonly borderBoxSize: Sizes;
  readonly devicePixelContentBoxSize: Sizes;

  constructor(
    key: symbol,
    readonly target: Element,
  ) {
    if (key !== CREATE) throw illegalConstructor();
    this.contentRect = boxOf(target);
    const sizes = Object.freeze([new ResizeObserverSize(CREATE, this.contentRect)]);
    this.contentBoxSize = this.borderBoxSize = this.devicePixelContentBoxSize = sizes;
  }
}
defineInterface(ResizeObserverEntry);

interface Observer {
  object: ResizeObserver;
  callback: AnyFunction;
  order: number;
  targets: Map<Element, { box: string; wasDisplayed?: boolean }>;
}

const active = new Set<Observer>();
let observerCount = 0;
let isReporting = false;

const changedTargets = ({ targets }: Observer) =>
  [...targets].filter(([target, { wasDisplayed }]) => isDisplayed(target) !== wasDisplayed).map(([target]) => target);

/** Each round reports only what is deeper than the shallowest of the last, so the step ends. */
function reportSizes(): void {
  isReporting = true;
  for (let depth = -1; depth < Infinity; ) {
    const round = [...active]
      .sort((a, b) => a.order - b.order)
      .map((observer) => ({ observer, due: changedTargets(observer).filter((each) => pathOf(each).length > depth) }));
    depth = Infinity;
    for (const { observer, due } of round) {
      const entries = due.flatMap((target) => {
        const observation = observer.targets.get(target);
        if (!observation) return [];
        observation.wasDisplayed = isDisplayed(target);
        depth = Math.min(depth, pathOf(target).length);
        return [new ResizeObserverEntry(CREATE, target)];
      });
      if (entries.length > 0) loop.invoke(observer.callback, observer.object, entries, observer.object);
    }
  }
  isReporting = false;
  watcher.after();
}

const watcher = {
  after() {
    if (!isReporting && [...active].some((observer) => changedTargets(observer).length > 0))
      atStep('sizes', reportSizes);
  },
};

/** @global window */
export class ResizeObserver {
  #observer: Observer;

  constructor(callback: AnyFunction) {
    checkCallback(callback, 'ResizeObserver');
    this.#observer = { object: this, callback, order: observerCount++, targets: new Map() };
  }

  observe(target: Element, options: { box?: string } | undefined = undefined): void {
    checkElement(target);
    const box = `${options?.box ?? 'content-box'}`;
    if (!/^(content|border|device-pixel-content)-box$/.test(box)) throw new TypeError(`'${box}' is not a kind of box.`);
    if (this.#observer.targets.get(target)?.box === box || !page.isRendered) return;
    this.#observer.targets.set(target, { box });
    active.add(this.#observer);
    watchPage(watcher);
    if (!isReporting) atStep('sizes', reportSizes);
  }

  unobserve(target: Element): void {
    checkElement(target);
    this.#observer.targets.delete(target);
    if (this.#observer.targets.size === 0) active.delete(this.#observer);
  }

  disconnect(): void {
    this.#observer.targets.clear();
    active.delete(this.#observer);
  }
}
defineInterface(ResizeObserver);

/** https://w3c.github.io/IntersectionObserver/. With no layout, all that is displayed inside the root is in view. */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { atStep, checkCallback } from '../../frames';
import { page, VIEWPORT } from '../../page-state';
import type { Element } from '../elements/element';
import { checkElement, pathOf } from '../tree/facts';
import { checkNode, domError, splitOnSpace } from '../tree/native';
import { isElement, type Node } from '../tree/node';
import { watchPage } from './changes';
import { isDisplayed } from './computed';
import { boxOf, DOMRect } from './geometry';
import { spread } from './values';

const loop = binding('loop');
const CREATE = Symbol('create');

/** @global window */
export class IntersectionObserverEntry {
  readonly time = loop.now();
  readonly boundingClientRect: DOMRect;
  readonly intersectionRect: DOMRect;
  #isIntersecting: boolean;

  constructor(
    key: symbol,
    readonly target: Element,
    readonly rootBounds: DOMRect,
    isIntersecting: boolean,
  ) {
    if (key !== CREATE) throw illegalConstructor();
    this.#isIntersecting = isIntersecting;
    this.boundingClientRect = boxOf(target);
    this.intersectionRect = DOMRect.fromRect(isIntersecting ? this.boundingClientRect : {});
  }

  // Polyfills look for these two on the prototype.

  get isIntersecting(): boolean {
    return this.#isIntersecting;
  }

  get intersectionRatio(): number {
    return Number(this.#isIntersecting);
  }
}
defineInterface(IntersectionObserverEntry);

interface Observer {
  object: IntersectionObserver;
  callback: AnyFunction;
  order: number;
  root: Node | null;
  /** What was last reported of each. */
  targets: Map<Element, boolean | undefined>;
  entries: IntersectionObserverEntry[];
}

const active = new Set<Observer>();
let observerCount = 0;

function isInView({ root }: Observer, target: Element): boolean {
  if (isElement(root) && pathOf(target).indexOf(root) < 1) return false;
  return target.ownerDocument === page.document && isDisplayed(target);
}

const changedTargets = (observer: Observer) =>
  [...observer.targets].filter(([target, was]) => isInView(observer, target) !== was).map(([target]) => target);

function updateIntersections(): void {
  const observers = [...active].sort((a, b) => a.order - b.order);
  for (const observer of observers) {
    for (const target of changedTargets(observer)) {
      const isIntersecting = isInView(observer, target);
      const bounds = isElement(observer.root) ? boxOf(observer.root as Element) : DOMRect.fromRect(VIEWPORT);
      observer.targets.set(target, isIntersecting);
      observer.entries.push(new IntersectionObserverEntry(CREATE, target, bounds, isIntersecting));
    }
  }
  if (observers.every(({ entries }) => entries.length === 0)) return;
  loop.queueLooseTask('dom', 'intersection', () => {
    for (const { object, callback, entries } of observers)
      if (entries.length > 0) loop.invoke(callback, object, entries.splice(0), object);
  });
}

const watcher = {
  after() {
    if ([...active].some((observer) => changedTargets(observer).length > 0))
      atStep('intersections', updateIntersections);
  },
};

function readMargin(given: unknown): string {
  const words = splitOnSpace(`${given ?? ''}`);
  if (words.length > 4 || words.some((word) => !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?(px|%)$/i.test(word)))
    throw domError('SyntaxError', 'A margin must be given in pixels or percent.');
  return spread(words.join(' ') || '0px', 4).join(' ');
}

interface Options {
  root?: Node | null;
  rootMargin?: string;
  scrollMargin?: string;
  threshold?: number | Iterable<number>;
}

/** @global window */
export class IntersectionObserver {
  #observer: Observer;
  #margins: string[];
  #thresholds: readonly number[];

  constructor(callback: AnyFunction, options: Options | undefined = undefined) {
    checkCallback(callback, 'IntersectionObserver');
    const { root = null, rootMargin, scrollMargin, threshold = 0 } = options ?? {};
    if (root !== null) checkNode(root);
    const thresholds = Array.from(typeof threshold === 'object' ? (threshold ?? []) : [threshold], Number);
    if (!thresholds.every(Number.isFinite)) throw new TypeError('A threshold must be a finite number.');
    if (thresholds.some((each) => each < 0 || each > 1)) throw new RangeError('A threshold must be between 0 and 1.');
    this.#thresholds = Object.freeze(thresholds.length > 0 ? thresholds.sort((a, b) => a - b) : [0]);
    this.#margins = [rootMargin, scrollMargin].map(readMargin);
    this.#observer = { object: this, callback, order: observerCount++, root, targets: new Map(), entries: [] };
  }

  get root(): Node | null {
    return this.#observer.root;
  }

  get rootMargin(): string {
    return this.#margins[0];
  }

  get scrollMargin(): string {
    return this.#margins[1];
  }

  get thresholds(): readonly number[] {
    return this.#thresholds;
  }

  observe(target: Element): void {
    checkElement(target);
    if (this.#observer.targets.has(target) || !page.isRendered) return;
    this.#observer.targets.set(target, undefined);
    active.add(this.#observer);
    watchPage(watcher);
    atStep('intersections', updateIntersections);
  }

  unobserve(target: Element): void {
    checkElement(target);
    const observer = this.#observer;
    observer.targets.delete(target);
    if (observer.targets.size === 0) active.delete(observer);
  }

  disconnect(): void {
    this.#observer.targets.clear();
    this.#observer.entries.length = 0;
    active.delete(this.#observer);
  }

  takeRecords(): IntersectionObserverEntry[] {
    return this.#observer.entries.splice(0);
  }
}
defineInterface(IntersectionObserver);

/** Finds the CSS transitions and animations that a change starts or cancels. https://drafts.csswg.org/css-transitions-1/#starting */
import { atStep } from '../../frames';
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { eachElement, pathOf, shadowRootOf } from '../tree/facts';
import { dom, pageDocument } from '../tree/native';
import type { Node } from '../tree/node';
import { hooks } from '../tree/reactions';
import { STATE } from './changes';
import { computedValue, declaredNames, inOneReading, isDisplayed } from './computed';
import { CSSAnimation, CSSTransition } from './css-animations';
import { clearLog, log } from './motion-log';
import { type Rules, rulesIn } from './rules';
import { listTimings, toMilliseconds } from './timings';
import { SHORTHANDS } from './values';

type Action = () => void;

/** An animation stays here when it has ended, so that it does not start again. */
const animations = new Map<Element, Map<string, CSSAnimation>>();
const transitions = new Map<Element, Map<string, CSSTransition>>();

function entryOf<Value>(all: Map<Element, Map<string, Value>>, element: Element): Map<string, Value> {
  if (!all.has(element)) all.set(element, new Map());
  return all.get(element) as Map<string, Value>;
}

const selectors = new WeakMap<Rules, string>();

/** Matches the elements of that tree that may move. */
function moversIn(root: Node): string {
  const rules = rulesIn(root);
  if (!selectors.has(rules)) {
    const written = ['transition-duration', 'animation-name'].flatMap((name) => rules.about(name));
    const list = ['[style*=transition]', '[style*=animation]', ...written.map((rule) => rule.selectorText)];
    selectors.set(rules, `:is(${list})`);
  }
  return selectors.get(rules) as string;
}

/** The elements that may move because these have changed: those inside them, and inside the sibling after each. */
function moversAround(changed: Set<Element>): Set<Element> {
  const scopes = new Set<Element>();
  for (const element of changed) {
    if (!element.isConnected || element.ownerDocument !== pageDocument()) continue;
    const isSheet = dom.specificity(element, 'style, link[rel~=stylesheet]') >= 0;
    for (const scope of isSheet ? [pathOf(element).at(-1)] : [element, element.nextElementSibling])
      if (scope) scopes.add(scope);
  }
  const found = new Set<Element>();
  const byRoot = new Map<Node, string>();
  const selectorFor = (root: Node) => byRoot.get(root) ?? (byRoot.set(root, moversIn(root)).get(root) as string);
  const search = (scope: Node) => {
    for (const element of dom.selectAll(scope, selectorFor(scope.getRootNode()))) found.add(element);
  };
  for (const scope of scopes) {
    if (dom.specificity(scope, selectorFor(scope.getRootNode())) >= 0) found.add(scope);
    search(scope);
    if (page.hasShadowTrees) eachElement(scope, (each) => shadowRootOf(each) && search(shadowRootOf(each) as Node));
  }
  for (const element of [...animations.keys(), ...transitions.keys()])
    if (!element.isConnected || pathOf(element).some((each) => scopes.has(each))) found.add(element);
  return found;
}

const timingsOf = (element: Element, shorthand: string) =>
  listTimings(shorthand, (longhand) => computedValue(element, longhand));

function planAnimations(element: Element, plan: Action[]): void {
  const wanted = new Set<string>();
  const current = animations.get(element);
  const isAnimated = computedValue(element, 'animation-name') !== 'none' && isDisplayed(element);
  for (const [duration, , delay, count, , , state, name] of isAnimated ? timingsOf(element, 'animation') : []) {
    if (![element.getRootNode(), pageDocument()].some((root) => rulesIn(root).keyframes.has(name))) continue;
    wanted.add(name);
    const isPaused = state === 'paused';
    if (current?.get(name)?.isPausedByStyle === isPaused) continue;
    plan.push(() => {
      const iterations = count === 'infinite' ? Infinity : Number(count) || 0;
      const own = entryOf(animations, element);
      if (!own.has(name))
        own.set(name, new CSSAnimation(element, name, toMilliseconds(delay), toMilliseconds(duration), iterations));
      own.get(name)?.followStyle(isPaused);
    });
  }
  planCancelling(animations, element, (name) => !wanted.has(name), plan);
}

/** What has ended is forgotten at once, since that needs no frame. */
function planCancelling(
  all: Map<Element, Map<string, CSSAnimation | CSSTransition>>,
  element: Element,
  isOver: (name: string) => boolean,
  plan: Action[],
): void {
  for (const [name, motion] of all.get(element) ?? []) {
    const forget = () => all.get(element)?.delete(name) && all.get(element)?.size === 0 && all.delete(element);
    const hasEnded = motion.playState === 'finished' || motion.playState === 'idle';
    if (hasEnded && motion instanceof CSSTransition) forget();
    else if (isOver(name))
      plan.push(() => {
        if (!hasEnded) motion.cancel();
        forget();
      });
  }
}

const propertiesOf = (name: string) => SHORTHANDS.get(name) ?? [name === 'background' ? 'background-color' : name];

/** The delay and the duration of a property's transition, if it has one. */
function timingFor(timings: string[][], name: string): [delay: number, duration: number] | undefined {
  const found = timings.findLast(([, , , , listed]) => listed === 'all' || propertiesOf(listed).includes(name));
  const [delay, duration] = found ? [toMilliseconds(found[2]), toMilliseconds(found[0])] : [0, 0];
  return delay + duration > 0 ? [delay, duration] : undefined;
}

const NEVER_SMOOTH = /^(--|transition|animation|content$|font-family$|background-image$)/;

/** Whether there are values between this one and others. An unknown initial value counts as such. */
function isSmooth(name: string, value: string): boolean {
  if (value === 'none') return /transform|translate|scale|rotate|filter|shadow/.test(name);
  return value === '' || /\d/.test(value) || /^(visibility|fill|stroke)$|color$/.test(name);
}

/** Runs `read` with every attribute and state as it was when styles were last computed. */
function inThePast<Result>(read: () => Result): Result {
  const swap = () => {
    for (const [element, values] of log.attributes) {
      for (const [name, value] of values) {
        if (name.startsWith(STATE)) continue;
        values.set(name, dom.getAttribute(element, name));
        if (value === null) dom.setPresence(element, name, false);
        else dom.setAttribute(element, name, value);
      }
    }
  };
  dom.setQuiet(true);
  swap();
  hooks.pastState = (element, name) => {
    const value = log.attributes.get(element)?.get(STATE + name);
    return value === undefined ? undefined : value !== null;
  };
  try {
    return inOneReading(read);
  } finally {
    hooks.pastState = undefined;
    swap();
    dom.setQuiet(false);
  }
}

function planTransitions(elements: Set<Element>, elapsed: number, plan: Action[]): void {
  const subjects = [...elements].flatMap((element) => {
    const isNew = pathOf(element).some((each) => log.moved.has(each));
    const isKept = !isNew && (log.attributes.size > 0 || transitions.has(element)) && isDisplayed(element);
    const timings = isKept ? timingsOf(element, 'transition') : [];
    const listed = timings.flatMap((timing) => propertiesOf(timing[4]));
    const isListed = (name: string) => listed.includes('all') || listed.includes(name);
    planCancelling(transitions, element, (name) => !isListed(name), plan);
    if (!listed.some((name) => timingFor(timings, name))) return [];
    const declared = () => (listed.includes('all') ? declaredNames(element).flatMap(propertiesOf) : []);
    return [{ element, timings, declared, names: [...listed, ...declared()] }];
  });
  if (subjects.length === 0) return;
  const valuesBefore = inThePast(() =>
    subjects.map(({ element, declared, names }) =>
      isDisplayed(element)
        ? [...new Set([...names, ...declared()])]
            .filter((name) => !NEVER_SMOOTH.test(name))
            .sort()
            .map((name) => [name, computedValue(element, name)])
        : [],
    ),
  );
  subjects.forEach(({ element, timings }, index) => {
    for (const [name, before] of valuesBefore[index]) {
      const after = computedValue(element, name);
      if (after === before) continue;
      const timing = isSmooth(name, before) && isSmooth(name, after) ? timingFor(timings, name) : undefined;
      const starts = timing !== undefined && timing[0] + timing[1] > elapsed;
      if (!starts && !transitions.get(element)?.has(name)) continue;
      plan.push(() => {
        const running = transitions.get(element)?.get(name);
        if (running?.playState === 'running') running.cancel();
        if (starts) entryOf(transitions, element).set(name, new CSSTransition(element, name, ...timing));
      });
    }
  });
}

function planFor(changed: Set<Element>): Action[] {
  const plan: Action[] = [];
  const elements = moversAround(changed);
  // A change that nobody listened for at the time may be long over.
  const isCurrent = log.awaitsFrame || log.turn === binding('window').countTurns();
  const elapsed = isCurrent ? 0 : binding('loop').now() - log.since;
  if (elements.size === 0) return plan;
  inOneReading(() => {
    planTransitions(elements, elapsed, plan);
    for (const element of elements) planAnimations(element, plan);
  });
  return plan;
}

let unseenRoot: Element | null = null;

export function restyle(): void {
  const plan = planFor(new Set([...log.attributes.keys(), ...log.moved, ...(unseenRoot ? [unseenRoot] : [])]));
  unseenRoot = null;
  clearLog();
  for (const action of plan) action();
}

/** Asks for a frame only if something would start or stop in it. */
export function lookForMotion(): void {
  if (log.awaitsFrame) return;
  const hasWork = planFor(log.unseen).length > 0;
  log.unseen.clear();
  if (!hasWork) {
    unseenRoot = null;
    return;
  }
  log.awaitsFrame = true;
  atStep('styles', restyle);
}

/** For the page's first listener, which may wait for an animation that is there already. */
export function catchUp(): void {
  unseenRoot = pageDocument().firstElementChild;
  if (unseenRoot) log.unseen.add(unseenRoot);
  lookForMotion();
}

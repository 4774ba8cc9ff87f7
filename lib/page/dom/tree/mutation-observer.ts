/** https://dom.spec.whatwg.org/#mutation-observers */
import { fire } from '../../../web/events';
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { NodeList } from './collections';
import { checkNode, dom, OBSERVED } from './native';
import type { Node } from './node';

const loop = binding('loop');

const TYPES = ['childList', 'attributes', 'characterData'] as const;

interface Options {
  childList?: boolean;
  attributes?: boolean;
  characterData?: boolean;
  subtree?: boolean;
  attributeOldValue?: boolean;
  characterDataOldValue?: boolean;
  attributeFilter?: string[];
}

interface Observer {
  object: MutationObserver;
  callback: AnyFunction;
  order: number;
  records: MutationRecord[];
  /** `disconnect` ends all registrations by moving this on, so that an observer need not hold on to its nodes. */
  generation: number;
  transients: Node[];
}

interface Registration {
  observer: Observer;
  generation: number;
  options: Options;
  /** For one on a removed node, which lasts until the next delivery: the node whose registration it came from. */
  source?: Node;
}

const stateOf = dom.stateOf as (node: Node) => { registrations?: Registration[] };

/** Keeps the registrations that pass the test, and adds one if it is given. */
function changeRegistrations(node: Node, keeps: (each: Registration) => boolean, added?: Registration): void {
  const state = stateOf(node);
  state.registrations = (state.registrations ?? []).filter(
    (each) => each.generation === each.observer.generation && keeps(each),
  );
  if (added) state.registrations.push(added);
  if (state.registrations.length > 0) dom.changeFlags(node, OBSERVED);
  else dom.changeFlags(node, 0, OBSERVED);
}

/** After the type and the target: nodes added, nodes removed and both siblings; or old value, name and namespace. */
type Change = [type: number, target: Node, first: unknown, second: unknown, third: unknown, fourth: unknown];

const CREATE = Symbol('create');

/** @global window */
export class MutationRecord {
  #change: Change;
  #hasOldValue: boolean;
  #lists: NodeList[] | undefined;

  constructor(key: symbol, change: Change, hasOldValue: boolean) {
    if (key !== CREATE) throw illegalConstructor();
    this.#change = change;
    this.#hasOldValue = hasOldValue;
  }

  #detail(type: (typeof TYPES)[number], index: number): unknown {
    return this.type === type ? this.#change[index] : null;
  }

  #list(index: number): NodeList {
    return ((this.#lists ??= [])[index] ??= dom.fixedList(
      NodeList.prototype,
      (this.#detail('childList', index + 2) ?? []) as Node[],
    ));
  }

  get type(): string {
    return TYPES[this.#change[0]];
  }

  get target(): Node {
    return this.#change[1];
  }

  get addedNodes(): NodeList {
    return this.#list(0);
  }

  get removedNodes(): NodeList {
    return this.#list(1);
  }

  get previousSibling(): unknown {
    return this.#detail('childList', 4);
  }

  get nextSibling(): unknown {
    return this.#detail('childList', 5);
  }

  get attributeName(): unknown {
    return this.#detail('attributes', 3);
  }

  get attributeNamespace(): unknown {
    return this.#detail('attributes', 4);
  }

  get oldValue(): unknown {
    return this.#hasOldValue ? this.#change[2] : null;
  }
}
defineInterface(MutationRecord);

const pending = new Set<Observer>();
const slots = new Map<Node, () => boolean>();
let isQueued = false;

function queueDelivery(): void {
  if (!isQueued) loop.queueMicrotask(deliver);
  isQueued = true;
}

function deliver(): void {
  isQueued = false;
  const observers = [...pending].sort((a, b) => a.order - b.order);
  const signalled = [...slots].filter(([, hasChanged]) => hasChanged());
  pending.clear();
  slots.clear();
  for (const observer of observers) {
    const records = observer.records.splice(0);
    for (const node of observer.transients.splice(0))
      changeRegistrations(node, (each) => each.observer !== observer || !each.source);
    if (records.length > 0) loop.invoke(observer.callback, observer.object, records, observer.object);
  }
  for (const [slot] of signalled) fire(slot, 'slotchange', { bubbles: true });
}

export function signalSlotChange(slot: Node, hasChanged: () => boolean): void {
  slots.set(slot, hasChanged);
  queueDelivery();
}

/** The observers that want the current change, and whether each wants its old value. */
const interested = new Map<Observer, boolean>();

/** C calls this for each observed node from the target up, and says which is the last. */
export function offerRecord(observed: Node, ...change: [...Change, isLast: boolean]): void {
  const isLast = change.pop();
  const type = TYPES[change[0]];
  for (const { observer, generation, options, source } of stateOf(observed).registrations ?? []) {
    if (generation !== observer.generation || (observed !== change[1] && !options.subtree)) continue;
    for (const removed of type === 'childList' && options.subtree ? (change[3] as Node[]) : []) {
      changeRegistrations(removed, () => true, { observer, generation, options, source: source ?? observed });
      observer.transients.push(removed);
      pending.add(observer);
    }
    const filter = type === 'attributes' ? options.attributeFilter : undefined;
    if (!options[type] || (filter && (change[4] !== null || !filter.includes(change[3] as string)))) continue;
    const wantsOld =
      type === 'attributes' ? options.attributeOldValue : type === 'characterData' && options.characterDataOldValue;
    interested.set(observer, Boolean(wantsOld || interested.get(observer)));
  }
  if (!isLast) return;
  for (const [observer, wantsOld] of interested) {
    observer.records.push(new MutationRecord(CREATE, change as unknown as Change, wantsOld));
    pending.add(observer);
  }
  interested.clear();
  if (pending.size > 0) queueDelivery();
}

function readOptions(given: Options): Options {
  const { childList, subtree, attributeOldValue, characterDataOldValue, attributeFilter: filter } = given;
  const { attributes = attributeOldValue !== undefined || filter !== undefined } = given;
  const { characterData = characterDataOldValue !== undefined } = given;
  if (!childList && !attributes && !characterData) {
    throw new TypeError("The options must set at least one of 'attributes', 'characterData' or 'childList'.");
  }
  if ((!attributes && (attributeOldValue || filter)) || (!characterData && characterDataOldValue)) {
    throw new TypeError('The options ask for details of a kind of change that they do not observe.');
  }
  const attributeFilter = filter && Array.from(filter, String);
  return { childList, subtree, attributes, characterData, attributeOldValue, characterDataOldValue, attributeFilter };
}

let observerCount = 0;

/** @global window */
export class MutationObserver {
  #observer: Observer;

  constructor(callback: AnyFunction) {
    if (typeof callback !== 'function') throw new TypeError('MutationObserver: the callback is not a function');
    this.#observer = { object: this, callback, order: observerCount++, records: [], generation: 0, transients: [] };
  }

  observe(target: Node, given: Options = {}): void {
    checkNode(target);
    const observer = this.#observer;
    const registration = { observer, generation: observer.generation, options: readOptions(given) };
    for (const node of observer.transients)
      changeRegistrations(node, (each) => each.observer !== observer || each.source !== target);
    changeRegistrations(target, (each) => each.observer !== observer || each.source !== undefined, registration);
  }

  disconnect(): void {
    this.#observer.generation++;
    this.#observer.records = [];
  }

  takeRecords(): MutationRecord[] {
    return this.#observer.records.splice(0);
  }
}
defineInterface(MutationObserver);

/** https://html.spec.whatwg.org/multipage/custom-elements.html */
import { page } from '../../page-state';
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import type { Element } from './element';
import { HTMLElement } from './html-element';
import { htmlInterfaceFor, isCustomName } from './interfaces';
import {
  checkNode,
  dom,
  domError,
  HTML,
  MAY_UPGRADE,
  pageDocument,
  WATCH_ATTRIBUTES,
  WATCH_CONNECTION,
} from '../tree/native';
import { attributesOf, type Node } from '../tree/node';
import { ADOPTED, ATTRIBUTE_CHANGED, CONNECTED, CREATED, DISCONNECTED, hooks, REACTION_SIZE } from '../tree/reactions';
import { customControls, eachElement, isDisabled } from '../tree/facts';

const loop = binding('loop');

/** Kinds of reaction that the tree does not know of. */
const [FORM_ASSOCIATED, FORM_DISABLED, FORM_RESET] = [-1, -2, -3];

type Constructor = (new () => Element) & {
  observedAttributes?: Iterable<string>;
  formAssociated?: boolean;
  disabledFeatures?: string[];
};

interface Definition {
  name: string;
  localName: string;
  Class: Constructor;
  /** By the kind of reaction. */
  callbacks: Map<number, AnyFunction>;
  observed: Set<string>;
  isFormAssociated: boolean;
  /** The elements that are being upgraded. Null marks one whose `super()` has been called. */
  upgrading: (Element | null)[];
}

interface CustomState {
  /** Set from the start of its construction. */
  definition: Definition;
  failed: boolean;
  is: string;
  /** What the callbacks of a form's control were last told. */
  toldForm: Element | null;
  toldDisabled: boolean;
  queue: (() => void)[];
}

const stateOf = dom.stateOf as (element: Element) => Partial<CustomState>;
const byName = new Map<string, Definition>();
const byClass = new Map<unknown, Definition>();
const promises = new Map<string, PromiseWithResolvers<Constructor>>();
let isDefining = false;

function definitionFor(element: Element): Definition | undefined {
  if (element.namespaceURI !== HTML || element.ownerDocument !== page.document) return undefined;
  const { localName } = element;
  const definition = byName.get(localName) ?? byName.get(stateOf(element).is ?? dom.getAttribute(element, 'is') ?? '');
  return definition?.localName === localName ? definition : undefined;
}

function makeCustom(element: Element, definition: Definition): Element {
  stateOf(element).definition = definition;
  dom.changeFlags(
    element,
    WATCH_CONNECTION | (definition.observed.size > 0 || definition.isFormAssociated ? WATCH_ATTRIBUTES : 0),
    MAY_UPGRADE,
  );
  return element;
}

/** The element that `super()` gives. */
export function elementFor(Class: unknown): Element {
  const definition = byClass.get(Class);
  if (!definition || !(definition.Class.prototype instanceof htmlInterfaceFor(definition.localName)))
    throw illegalConstructor();
  const { upgrading, localName, name } = definition;
  if (upgrading.length === 0) {
    const element = dom.createElement(pageDocument(), HTML, localName);
    if (name !== localName) stateOf(element).is = name;
    return makeCustom(element, definition);
  }
  const element = upgrading.at(-1);
  if (!element) throw new TypeError('This instance is already constructed');
  upgrading[upgrading.length - 1] = null;
  return element;
}

function enqueue(element: Element, reaction: () => void): void {
  (stateOf(element).queue ??= []).push(reaction);
}

function enqueueCallback(element: Element, definition: Definition, kind: number, ...args: unknown[]): void {
  const callback = definition.callbacks.get(kind);
  if (!callback || (kind === ATTRIBUTE_CHANGED && !definition.observed.has(args[0] as string))) return;
  enqueue(element, () => loop.invoke(callback, element, ...args));
}

/** Tells a form's control if it has another form, or has been disabled or enabled. */
function enqueueFormChanges(element: Element): void {
  const state = stateOf(element);
  const { definition, toldForm = null, toldDisabled = false } = state;
  if (!definition?.isFormAssociated) return;
  state.toldForm = require<typeof import('./controls')>('./controls').formOf(element);
  state.toldDisabled = isDisabled(element);
  if (state.toldForm !== toldForm) enqueueCallback(element, definition, FORM_ASSOCIATED, state.toldForm);
  if (state.toldDisabled !== toldDisabled) enqueueCallback(element, definition, FORM_DISABLED, state.toldDisabled);
}

function addControl(name: string): void {
  customControls.push(name);
  hooks.formWasReset = (control) => {
    const { definition } = stateOf(control);
    if (definition) enqueueCallback(control, definition, FORM_RESET);
    runQueues([control]);
  };
  hooks.fieldsetChanged = (fieldset) => {
    const inner = dom.selectAll(fieldset, '*');
    inner.forEach(enqueueFormChanges);
    runQueues(inner);
  };
}

function runQueues(elements: Element[]): void {
  for (const element of elements) {
    const { queue } = stateOf(element);
    while (queue?.length) queue.shift()?.();
  }
}

function upgrade(element: Element, definition: Definition): void {
  const state = stateOf(element);
  if (state.definition || state.failed) return;
  state.failed = true;
  for (const { localName, value, namespace } of definition.observed.size > 0 ? attributesOf(element) : []) {
    enqueueCallback(element, definition, ATTRIBUTE_CHANGED, localName, null, value, namespace);
  }
  if (element.isConnected) enqueueCallback(element, definition, CONNECTED);

  // What the constructor does to its own element must not run the callbacks above ahead of time.
  const { queue } = state;
  state.queue = [];
  definition.upgrading.push(element);
  loop.invoke(() => {
    try {
      if (new definition.Class() !== element)
        throw new TypeError('A custom element constructor must return its element');
      state.failed = false;
      makeCustom(element, definition);
    } finally {
      definition.upgrading.pop();
    }
  });
  state.queue = queue;
  if (state.failed && queue) queue.length = 0;
  enqueueFormChanges(element);
}

function enqueueUpgrade(element: Element): void {
  const definition = dom.flagsOf(element) & MAY_UPGRADE ? definitionFor(element) : undefined;
  if (definition) enqueue(element, () => upgrade(element, definition));
}

function queueReactions(reactions: unknown[]): () => void {
  const elements: Element[] = [];
  for (let i = 0; i < reactions.length; i += REACTION_SIZE) {
    const [kind, element, first, second, third, fourth] = reactions.slice(i, i + REACTION_SIZE) as [
      number,
      Element,
      ...unknown[],
    ];
    const { definition } = stateOf(element);
    if (definition && kind === ATTRIBUTE_CHANGED)
      enqueueCallback(element, definition, kind, second, first, fourth, third);
    else if (definition) enqueueCallback(element, definition, kind, ...(kind === ADOPTED ? [first, second] : []));
    else if (kind === CREATED || kind === CONNECTED) enqueueUpgrade(element);
    if (definition?.isFormAssociated) enqueueFormChanges(element);
    elements.push(element);
  }
  return () => runQueues(elements);
}

function upgradeAll(root: Node): void {
  const elements: Element[] = [];
  eachElement(root, (element) => {
    if (dom.flagsOf(element) & MAY_UPGRADE) elements.push(element);
  });
  elements.forEach(enqueueUpgrade);
  runQueues(elements);
}

/** The end of `createElement`, which has made `element` as a plain one. */
export function customize(element: Element, options: { is?: string } | undefined): Element {
  if (options?.is !== undefined) {
    stateOf(element).is = `${options.is}`;
    dom.changeFlags(element, MAY_UPGRADE);
  }
  const definition = definitionFor(element);
  if (!definition) return element;
  try {
    const made = new definition.Class();
    if (!(made instanceof HTMLElement)) throw new TypeError('The result must implement the HTMLElement interface');
    if (made.getAttributeNames().length > 0 || made.firstChild || made.parentNode) {
      throw domError('NotSupportedError', 'A new custom element must have no attributes, children or parent.');
    }
    return made;
  } catch (error) {
    loop.reportException(error);
    stateOf(element).failed = true;
    return element;
  }
}

function readDefinition(name: string, localName: string, Class: Constructor): Definition {
  const callbacks = new Map<number, AnyFunction>();
  const isFormAssociated = name === localName && Boolean(Class.formAssociated);
  const names = {
    connected: CONNECTED,
    disconnected: DISCONNECTED,
    adopted: ADOPTED,
    attributeChanged: ATTRIBUTE_CHANGED,
    ...(isFormAssociated && { formAssociated: FORM_ASSOCIATED, formDisabled: FORM_DISABLED, formReset: FORM_RESET }),
  };
  for (const [event, kind] of Object.entries(names)) {
    const callback = Class.prototype[`${event}Callback`];
    if (callback === undefined) continue;
    if (typeof callback !== 'function') throw new TypeError(`${event}Callback is not a function`);
    callbacks.set(kind, callback);
  }
  const observed = new Set(callbacks.has(ATTRIBUTE_CHANGED) ? Array.from(Class.observedAttributes ?? [], String) : []);
  return { name, localName, Class, callbacks, observed, isFormAssociated, upgrading: [] };
}

/** Whether it is an autonomous custom element, or is being made one, and its class allows ElementInternals. */
export function mayHaveInternals(element: Element): boolean {
  const definition = byName.get(element.localName);
  if (!definition || definition.Class.disabledFeatures?.includes('internals')) return false;
  return stateOf(element).definition === definition || definition.upgrading.length > 0;
}

const invalidName = (name: string) => domError('SyntaxError', `"${name}" is not a valid custom element name`);

/** @global window */
export class CustomElementRegistry {
  constructor() {
    throw illegalConstructor();
  }

  define(given: string, Class: Constructor, options: { extends?: string } | undefined = undefined): void {
    const name = `${given}`;
    const localName = options?.extends ?? name;
    if (typeof Class !== 'function' || !Class.prototype) throw new TypeError('The argument is not a constructor');
    if (!isCustomName(name)) throw invalidName(name);
    if (byName.has(name))
      throw domError('NotSupportedError', `The name "${name}" has already been used with this registry`);
    if (byClass.has(Class))
      throw domError('NotSupportedError', 'This constructor has already been used with this registry');
    if (isDefining) throw domError('NotSupportedError', 'Another element is being defined');
    if (localName !== name && (isCustomName(localName) || htmlInterfaceFor(localName).name === 'HTMLUnknownElement')) {
      throw domError('NotSupportedError', `"${localName}" is not a built-in element`);
    }

    isDefining = true;
    try {
      byName.set(name, readDefinition(name, localName, Class));
    } finally {
      isDefining = false;
    }
    byClass.set(Class, byName.get(name) as Definition);
    if (byName.get(name)?.isFormAssociated) addControl(name);
    hooks.custom = queueReactions;
    hooks.upgradeAll = upgradeAll;
    dom.enableCustomElements();
    upgradeAll(pageDocument());
    promises.get(name)?.resolve(Class);
    promises.delete(name);
  }

  get(name: string): Constructor | undefined {
    return byName.get(`${name}`)?.Class;
  }

  getName(Class: Constructor): string | null {
    return byClass.get(Class)?.name ?? null;
  }

  whenDefined(given: string): Promise<Constructor> {
    const name = `${given}`;
    const known = byName.get(name);
    if (known) return Promise.resolve(known.Class);
    if (!isCustomName(name)) return Promise.reject(invalidName(name));
    const waiting = promises.get(name) ?? Promise.withResolvers<Constructor>();
    promises.set(name, waiting);
    return waiting.promise;
  }

  upgrade(root: Node): void {
    checkNode(root);
    upgradeAll(root);
  }
}
defineInterface(CustomElementRegistry);

/** @global window enumerable */
export const customElements: CustomElementRegistry = Object.create(CustomElementRegistry.prototype);

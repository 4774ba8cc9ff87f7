/** https://html.spec.whatwg.org/multipage/dom.html#domstringmap */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import type { Element } from '../elements/element';
import { dom, domError } from './native';

/** @global window */
export class DOMStringMap {
  constructor() {
    throw illegalConstructor();
  }
}
defineInterface(DOMStringMap);

const ELEMENT = Symbol('element');
const MOST_REMEMBERED = 2000;
const attributeNames = new Map<string, string>();

/** Empty for a name that no attribute can have. */
function attributeFor(name: string): string {
  let attribute = attributeNames.get(name);
  if (attribute === undefined) {
    attribute = /-[a-z]/.test(name) ? '' : `data-${name.replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`)}`;
    if (attributeNames.size >= MOST_REMEMBERED) attributeNames.clear();
    attributeNames.set(name, attribute);
  }
  return attribute;
}

type Target = { [ELEMENT]: Element };

const read = (target: Target, name: string | symbol) =>
  typeof name === 'string' ? dom.getAttribute(target[ELEMENT], attributeFor(name)) : null;

const handler: ProxyHandler<Target> = {
  get: (target, name) => read(target, name) ?? Reflect.get(target, name),
  has: (target, name) => read(target, name) !== null || name in target,
  set(target, name, value) {
    if (typeof name === 'symbol') return Reflect.set(target, name, value);
    const attribute = attributeFor(name);
    if (!attribute) throw domError('SyntaxError', `'${name}' is not a valid property name.`);
    target[ELEMENT].setAttribute(attribute, value);
    return true;
  },
  deleteProperty(target, name) {
    if (typeof name === 'string') dom.setPresence(target[ELEMENT], attributeFor(name), false);
    return true;
  },
  ownKeys: (target) => [
    ...new Set(
      target[ELEMENT]
        .getAttributeNames()
        .filter((name) => /^data-[^A-Z]*$/.test(name))
        .map((name) => name.slice('data-'.length).replace(/-([a-z])/g, (_, letter) => letter.toUpperCase())),
    ),
  ],
  getOwnPropertyDescriptor(target, name) {
    const value = read(target, name);
    return value === null ? undefined : { value, writable: true, enumerable: true, configurable: true };
  },
};

export const datasetOf = (element: Element): DOMStringMap =>
  new Proxy({ __proto__: DOMStringMap.prototype, [ELEMENT]: element } as Target, handler);

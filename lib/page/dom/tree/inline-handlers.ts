/** Attributes such as `onclick`. https://html.spec.whatwg.org/multipage/webappapis.html#event-handler-attributes */
import { compileFunction } from '../../../loader/compile';
import { GLOBAL_HANDLERS, WINDOW_HANDLERS } from '../../handler-names';
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { isHtml } from './facts';

const { setHandler } = binding('events');

/** Elements have no property for these, but browsers honour the attribute. */
const ATTRIBUTE_ONLY = ['focusin', 'focusout', 'touchstart', 'touchmove', 'touchend', 'touchcancel'];

/** A form answers to the names of its controls, but cannot tell `with` that it has them. */
function controlsOf(form: Element): object {
  const get = (_: object, name: string | symbol) => Reflect.get(form, name);
  return new Proxy({}, { get, has: (_, name) => get(_, name) !== undefined });
}

export function setInlineHandler(element: Element, name: string, source: string | null): void {
  const type = name.slice('on'.length);
  const isWindows = isHtml(element, 'body') && WINDOW_HANDLERS.includes(type);
  if (
    isWindows
      ? element.ownerDocument !== page.document
      : !GLOBAL_HANDLERS.includes(type) && !ATTRIBUTE_ONLY.includes(type)
  )
    return;

  let compiled: ((...args: unknown[]) => unknown) | undefined;
  function handler(this: unknown, ...args: unknown[]): unknown {
    if (element.ownerDocument !== page.document) return undefined;
    const { form } = element as { form?: Element | null };
    const scopes = isWindows ? undefined : [element.ownerDocument, ...(form ? [controlsOf(form), form] : []), element];
    const parameters = isWindows && type === 'error' ? 'event, source, lineno, colno, error' : 'event';
    compiled ??= compileFunction(source as string, `[${name}]`, parameters, scopes);
    return compiled.apply(this, args);
  }
  setHandler(isWindows ? globalThis : element, type, source === null ? null : handler);
}

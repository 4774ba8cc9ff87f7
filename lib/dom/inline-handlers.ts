/** Attributes such as `onclick`. https://html.spec.whatwg.org/multipage/webappapis.html#event-handler-attributes */
import { compileFunction } from '../internal/compile';
import { GLOBAL_HANDLERS, WINDOW_HANDLERS } from '../web/handler-names';
import { page } from '../web/page-state';
import { type Element, isHtml } from './element';

const { setHandler } = binding('events');

/** Elements have no property for these, but browsers honour the attribute. */
const ATTRIBUTE_ONLY = ['focusin', 'focusout', 'touchstart', 'touchmove', 'touchend', 'touchcancel'];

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
    const scopes = isWindows ? undefined : [element.ownerDocument, ...(form ? [form] : []), element];
    const parameters = isWindows && type === 'error' ? 'event, source, lineno, colno, error' : 'event';
    compiled ??= compileFunction(source as string, `[${name}]`, parameters, scopes);
    return compiled.apply(this, args);
  }
  setHandler(isWindows ? globalThis : element, type, source === null ? null : handler);
}

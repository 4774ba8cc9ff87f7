/** The rules for methods and headers that `fetch` and XMLHttpRequest share. */
import type { Field } from './types';

const http = binding('http');

export const { isToken } = http;

const USUAL_METHODS = new Set(['DELETE', 'GET', 'HEAD', 'OPTIONS', 'POST', 'PUT']);

/** Without the blanks around it; undefined if it is no header value. */
export function normalValue(value: string): string | undefined {
  if (http.isTarget(value)) return value;
  let end = value.length;
  while (end > 0 && '\t\n\r '.includes(value[end - 1])) end--;
  const normal = value.slice(0, end).replace(/^[\t\n\r ]+/, '');
  return /[\0\n\r\u0100-\uffff]/.test(normal) ? undefined : normal;
}

export const isForbiddenMethod = (method: string) =>
  !USUAL_METHODS.has(method) && /^(?:CONNECT|TRACE|TRACK)$/i.test(method);

export const normalMethod = (method: string) =>
  USUAL_METHODS.has(method.toUpperCase()) ? method.toUpperCase() : method;

/** All of the values under a lower-case name, joined. */
export function valueIn(fields: Field[], key: string): string | null {
  const values = fields.filter(([name]) => name === key).map(([, value]) => value);
  return values.length > 0 ? values.join(', ') : null;
}

export const charsetOf = (type: string | null) => /;\s*charset="?([^";\s]+)/i.exec(type ?? '')?.[1];

/** https://w3c.github.io/webappsec-secure-contexts/#is-url-trustworthy */
export const isTrustworthy = ({ protocol, hostname }: { protocol: string; hostname: string }) =>
  protocol === 'https:' || /^(?:127(?:\.\d+){3}|\[::1\]|(?:.*\.)?localhost\.?)$/.test(hostname);

const SAFELISTED =
  /^(?:(?:accept|accept-language|content-language):|content-type: (?:text\/plain|multipart\/form-data|application\/x-www-form-urlencoded)\s*(?:;|$))/i;

/** Whether a request may have this header without asking by CORS. */
export const isSafelisted = ([name, value]: Field) => SAFELISTED.test(`${name}: ${value}`);

/** The C side of the DOM, and the constants that the library shares with it (src/api/dom/dom.h). */
import { page } from '../../page-state';
import type { Document } from '../document';

export const dom = binding('dom');

export const HTML = 'http://www.w3.org/1999/xhtml';
export const SVG = 'http://www.w3.org/2000/svg';
export const MATHML = 'http://www.w3.org/1998/Math/MathML';
export const XML = 'http://www.w3.org/XML/1998/namespace';
export const XMLNS = 'http://www.w3.org/2000/xmlns/';

export const ELEMENT = 1;
export const ATTRIBUTE = 2;
export const TEXT = 3;
export const CDATA = 4;
export const INSTRUCTION = 7;
export const COMMENT = 8;
export const DOCUMENT = 9;
export const DOCTYPE = 10;
export const FRAGMENT = 11;

export const WATCH_CONNECTION = 1;
export const WATCH_ATTRIBUTES = 2;
export const WATCH_CHILDREN = 4;
export const WATCH_CLONING = 8;
export const ACTIVATES = 16;
export const MAY_UPGRADE = 32;
export const OBSERVED = 64;
export const IN_XML = 128;
export const SHADOW_ROOT = 256;
export const CLOSED = 512;

/** What makes a live collection stale. Each includes those ahead of it. */
export const ON_ELEMENTS = 0;
export const ON_CLASSES = 1;
export const ON_ATTRIBUTES = 2;

export function pageDocument(): Document {
  return (page.document ?? page.makeDocument()) as Document;
}

/** A DOMException to throw. */
export function domError(name: string, message: string): Error {
  return require<typeof import('../../../web/dom-exception')>('../../../web/dom-exception').createDOMException(
    message,
    name,
  );
}

export function checkNode(value: unknown): void {
  if (!dom.isNode(value)) throw new TypeError("The argument is not of type 'Node'.");
}

/** Gives classes the members of another, which serves as a mixin. */
export function include(Mixin: { prototype: object }, ...classes: { prototype: object }[]): void {
  const { constructor: _, ...members } = Object.getOwnPropertyDescriptors(Mixin.prototype) as PropertyDescriptorMap;
  for (const name of Object.keys(members)) members[name].enumerable = true;
  for (const { prototype } of classes) Object.defineProperties(prototype, members);
}

export const splitOnSpace = (text: string): string[] => text.match(/[^ \t\n\f\r]+/g) ?? [];
export const collapseSpace = (text: string): string => splitOnSpace(text).join(' ');

/** A string as a selector writes it. */
export const quote = (text: string): string =>
  `"${text.replace(/["\\\n\r\f\0]/g, (c) => `\\${c.charCodeAt(0).toString(16)} `)}"`;

/** A name as a selector writes it. https://drafts.csswg.org/cssom/#serialize-an-identifier */
export function escapeName(name: string): string {
  return `${name}`.replace(/^-$|(?<=^-?)\d|[^\w\x80-\uffff-]/g, (c) => {
    if (c === '\0') return '\ufffd';
    return /[\d\x01-\x1f\x7f]/.test(c) ? `\\${c.charCodeAt(0).toString(16)} ` : `\\${c}`;
  });
}

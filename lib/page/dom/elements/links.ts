/** The elements that refer to a URL or hold a style sheet. */
import { fire } from '../../../web/events';
import { currentSite, resolveUrl, setBaseOverride } from '../../../web/url/site';
import { tellNeverFired } from '../../never-fired';
import { delayLoad, page } from '../../page-state';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, include, pageDocument } from '../tree/native';
import { linkedUrl, noteOwner, readLinked } from '../style/owners';
import { noteCss } from '../style/motion-use';
import { childText } from '../tree/node';
import type { Behaviour } from '../tree/facts';

const LINK_ATTRIBUTES = 'href:url target download rel relList=rel:tokens hreflang type referrerPolicy';

function urlOf(link: Element) {
  const href = dom.getAttribute(link, 'href');
  const url = href === null ? undefined : resolveUrl(href);
  return url === undefined ? undefined : new (require<typeof import('../../../web/url')>('../../../web/url').URL)(url);
}

/** A mixin. */
class Hyperlink {
  get origin(): string {
    return urlOf(this as unknown as Element)?.origin ?? '';
  }

  toString(): string {
    return (this as unknown as { href: string }).href;
  }
}
for (const part of [
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const) {
  Object.defineProperty(Hyperlink.prototype, part, {
    get(this: Element) {
      return urlOf(this)?.[part] ?? (part === 'protocol' ? ':' : '');
    },
    set(this: Element, value: string) {
      const url = urlOf(this);
      if (url) dom.setAttribute(this, 'href', Object.assign(url, { [part]: value }).href);
    },
    configurable: true,
  });
}

const FOLLOWS: Behaviour<Element> = {
  activate: (link, event) => () => {
    const url = event.defaultPrevented || link.ownerDocument !== page.document ? undefined : urlOf(link);
    if (url) require<typeof import('../../address')>('../../address').navigate(url.href);
  },
};

export class HTMLAnchorElement extends HTMLElement {
  get text(): string {
    return this.textContent;
  }

  set text(text: string) {
    this.textContent = text;
  }
}
defineElement<Element>(HTMLAnchorElement, `${LINK_ATTRIBUTES} name`, FOLLOWS);

export class HTMLAreaElement extends HTMLElement {}
defineElement<Element>(HTMLAreaElement, `${LINK_ATTRIBUTES} alt coords shape`, FOLLOWS);
include(Hyperlink, HTMLAnchorElement, HTMLAreaElement);

export class HTMLBaseElement extends HTMLElement {}
defineElement(HTMLBaseElement, 'href:url target', {
  connected() {
    setBaseOverride(() => {
      const href = dom.selectFirst(pageDocument(), 'base[href]')?.getAttribute('href');
      return href == null ? undefined : resolveUrl(href, currentSite().url);
    });
  },
});

/** A mixin. */
class SheetOwner {
  get sheet(): object | null {
    return require<typeof import('../style/sheets')>('../style/sheets').sheetOf(this as unknown as Element);
  }
}

const PRELOADS = `[rel~=modulepreload], [rel~=prefetch],
  [rel~=preload]:is([as=script], [as=style], [as=font], [as=image], [as=fetch], [as=track])`;

/** For a link that is not a style sheet beside the page. */
function announceOther(link: Element): void {
  const href = link.isConnected && link.ownerDocument === page.document && dom.getAttribute(link, 'href');
  const isPreload = link.matches(PRELOADS);
  if (!href || !page.isRendered || !(isPreload || link.matches('[rel~=stylesheet]:not([disabled])'))) return;
  require<typeof import('./load-listeners')>('./load-listeners').whenLoadIsHeard(link, () => {
    const url = resolveUrl(href);
    if (!isPreload) tellNeverFired("'load' on a style sheet from another site", 'it is not fetched');
    if (!isPreload || !url) return;
    require<typeof import('../../network/load')>('../../network/load').loadWhole(url, 'preload', (result) => {
      if (dom.getAttribute(link, 'href') === href)
        fire(link, result instanceof Error || result.status >= 400 ? 'error' : 'load');
    });
  });
}

function announceLoad(link: Element): void {
  const url = linkedUrl(link);
  if (url === undefined) {
    announceOther(link);
    return;
  }
  noteCss(() => readLinked(link, url));
  const release = delayLoad();
  binding('loop').queueTask('network', 'stylesheet', () => {
    fire(link, readLinked(link, url) === undefined ? 'error' : 'load');
    release();
  });
}

export class HTMLLinkElement extends HTMLElement {}
defineElement(
  HTMLLinkElement,
  'href:url rel relList=rel:tokens as media hreflang type integrity disabled? crossOrigin:nullable',
  {
    connected(link) {
      noteOwner(link);
      announceLoad(link);
    },
    disconnected: noteOwner,
    attributeChanged(link, name) {
      if (name === 'href' || name === 'rel' || name === 'disabled') announceLoad(link);
    },
  },
);

export class HTMLStyleElement extends HTMLElement {}
defineElement<Element>(HTMLStyleElement, 'media type', {
  connected(style) {
    noteOwner(style);
    noteCss(() => childText(style));
  },
  disconnected: noteOwner,
  childrenChanged: (style) => noteCss(() => style.lastChild?.textContent),
});
include(SheetOwner, HTMLLinkElement, HTMLStyleElement);

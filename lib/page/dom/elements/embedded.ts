/** Images, frames, canvases and media. They have their attributes, but nothing is decoded, drawn or played. */
import { fire } from '../../../web/events';
import { resolveUrl } from '../../../web/url/site';
import { tellNeverFired } from '../../never-fired';
import { delayLoad, page } from '../../page-state';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { isLoadHeard, whenLoadIsHeard } from './load-listeners';
import { dom, HTML, pageDocument } from '../tree/native';

const loop = binding('loop');
const SIZE = 'width:integer height:integer';

const imageState = dom.stateOf as (image: Element) => { request?: object };

function loadImage(image: Element, src: string): void {
  const state = imageState(image);
  const request = (state.request = {});
  const release = delayLoad();
  const finish = (type: string | undefined) => {
    if (state.request === request) {
      state.request = undefined;
      if (type) fire(image, type);
    }
    release();
  };
  loop.queueTask('dom', 'image', () => {
    if (state.request !== request || !isLoadHeard(image)) return finish(undefined);
    const url = src && resolveUrl(src);
    if (!url) return finish('error');
    const { loadWhole }: typeof import('../../network/load') = require('../../network/load');
    loadWhole(url, 'image', (result) => finish(result instanceof Error || result.status >= 400 ? 'error' : 'load'));
  });
}

export class HTMLImageElement extends HTMLElement {
  get complete(): boolean {
    return !imageState(this).request;
  }
}
defineElement(
  HTMLImageElement,
  `${SIZE} src:url alt name srcset sizes useMap isMap? crossOrigin:nullable referrerPolicy loading:keyword:auto|lazy|eager
  decoding:keyword:auto|sync|async`,
  {
    attributeChanged(image, name, value) {
      if (name === 'name') page.elementNames.add(value);
      if (name === 'src' && value !== null && image.ownerDocument === page.document && page.isRendered)
        loadImage(image, value);
    },
  },
);

/** @global window */
export function Image(width: number | undefined = undefined, height: number | undefined = undefined): Element {
  const image = dom.createElement(pageDocument(), HTML, 'img');
  if (width !== undefined) dom.setAttribute(image, 'width', width >>> 0);
  if (height !== undefined) dom.setAttribute(image, 'height', height >>> 0);
  return image;
}
Image.prototype = HTMLImageElement.prototype;

function loadFrame(frame: Element): void {
  if (!frame.isConnected || frame.ownerDocument !== page.document) return;
  if (/^(about:blank)?$/.test(dom.getAttribute(frame, 'src') ?? '') && !dom.hasAttribute(frame, 'srcdoc'))
    fire(frame, 'load');
  else whenLoadIsHeard(frame, () => tellNeverFired("'load' on a frame with content", 'a frame has no window'));
}

export class HTMLIFrameElement extends HTMLElement {
  get contentWindow(): null {
    return null;
  }

  get contentDocument(): null {
    return null;
  }
}
defineElement(
  HTMLIFrameElement,
  'src:url srcdoc name allow allowFullscreen? sandbox:tokens width height referrerPolicy loading',
  {
    connected: loadFrame,
    attributeChanged(frame, name, value) {
      if (name === 'srcdoc' || (name === 'src' && value && value !== 'about:blank')) loadFrame(frame);
    },
  },
);

export class HTMLCanvasElement extends HTMLElement {
  /** As a browser answers for a kind of context that it does not have. */
  getContext(): null {
    return null;
  }
}
defineElement(HTMLCanvasElement, 'width:integer:300 height:integer:150');

export class HTMLMediaElement extends HTMLElement {}
defineElement(HTMLMediaElement, 'src:url preload autoplay? loop? controls? defaultMuted=muted? crossOrigin:nullable');

export class HTMLAudioElement extends HTMLMediaElement {}
defineElement(HTMLAudioElement);

export class HTMLVideoElement extends HTMLMediaElement {}
defineElement(HTMLVideoElement, `${SIZE} poster:url playsInline?`);

/** How far the page has loaded. A script on an empty page needs this, and may never need a document. */
import { countListeners, fire } from '../web/events';

const loop = binding('loop');

export const page = {
  readyState: 'loading' as 'loading' | 'interactive' | 'complete',
  /** False until something touches the document, if the page is a lone script. */
  hasMarkup: false,
  /** False where the page stands in for jsdom, which renders nothing and loads no images. */
  isRendered: true,
  /** Whether anything has listened for the events of transitions and animations, and for `select`. */
  awaitsMotion: false,
  awaitsSelect: false,
  /** For `mouseenter` and its kin, which take an event for each ancestor. */
  awaitsCrossings: false,
  /** Set as the page opens. */
  makeDocument: undefined as unknown as () => object,
  /** The rest are set when the document is made. */
  document: undefined as object | undefined,
  findNamed: undefined as ((name: string) => unknown) | undefined,
  /** The names that forms and images have had. Such a name is a global, and any other costs no search. */
  elementNames: new Set<string | null>(),
  hasShadowTrees: false,
  characterSet: 'UTF-8',
};

/** The viewport has a size, though nothing is laid out in it. */
export const VIEWPORT = { width: 1024, height: 768 };

/** A script that may still be loading. `run` is set when it has arrived. */
export interface PendingScript {
  run?: () => void;
}

const deferred: PendingScript[] = [];
let loads = 0;
let stage: 'parsing' | 'deferred' | 'content' | 'loads' | 'done' = 'parsing';
let afterLoad: (() => void) | undefined;

function setReadyState(state: 'interactive' | 'complete'): void {
  page.readyState = state;
  if (documentIfHeard('readystatechange')) fire(page.document as object, 'readystatechange');
}

/** The document, which is made now if a listener on the window would hear this event from it. */
function documentIfHeard(type: string): object | undefined {
  if (!page.document && countListeners(globalThis, type) > 0) page.makeDocument();
  return page.document;
}

function fireAtWindow(type: 'load' | 'pageshow'): void {
  if (countListeners(globalThis, type) === 0) return;
  const { Event }: typeof import('../web/events') = require('../web/events');
  const event =
    type === 'load'
      ? new Event(type)
      : new (require<typeof import('./page-transition')>('./page-transition').PageTransitionEvent)(type);
  binding('events').fire(globalThis, event, documentIfHeard(type));
}

function announceContent(): void {
  const document = documentIfHeard('DOMContentLoaded');
  if (document) fire(document, 'DOMContentLoaded', { bubbles: true });
  stage = 'loads';
  advance();
}

function finishLoading(): void {
  // A task ahead of this one may have started another load.
  if (loads > 0) {
    stage = 'loads';
    return;
  }
  setReadyState('complete');
  fireAtWindow('load');
  fireAtWindow('pageshow');
  afterLoad?.();
}

/** Goes as far as it can through https://html.spec.whatwg.org/multipage/parsing.html#the-end */
export function advance(): void {
  if (stage === 'deferred') {
    const hadScripts = deferred.length > 0;
    while (deferred[0]?.run) deferred.shift()?.run?.();
    if (deferred.length > 0) return;
    stage = 'content';
    // Chromium goes straight on from the last deferred script, and from the last load, ahead of their timers.
    loop.queueLooseTask('dom', 'DOMContentLoaded', announceContent, hadScripts);
  } else if (stage === 'loads' && loads === 0) {
    stage = 'done';
    loop.queueLooseTask('dom', 'load', finishLoading, true);
  }
}

/** It runs in its turn once the parser has finished. Call `advance` when it has arrived. */
export function defer(script: PendingScript): void {
  deferred.push(script);
}

/** Holds back the `load` event until the result is called. */
export function delayLoad(): () => void {
  loads++;
  return () => {
    loads--;
    advance();
  };
}

export function finishParsing(): void {
  if (stage !== 'parsing') return;
  setReadyState('interactive');
  stage = 'deferred';
  advance();
}

export function whenLoaded(action: () => void): void {
  afterLoad = action;
}

/** https://html.spec.whatwg.org/multipage/scripting.html#script-processing-model */
import { runScript } from '../../../loader/compile';
import { fire } from '../../../web/events';
import { baseUrl, nameOfScript, resolveUrl } from '../../../web/url/site';
import { JAVASCRIPT_TYPE } from '../../scripts/admission';
import type { Graph } from '../../scripts/module-loader';
import { advance, defer, delayLoad, type PendingScript, page } from '../../page-state';
import type { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import { dom, SVG } from '../tree/native';
import { childText } from '../tree/node';
import { type Behaviour, documentState } from '../tree/facts';

const loop = binding('loop');

interface ScriptState {
  hasStarted: boolean;
  isFromParser: boolean;
  /** The program has set `async`, so the attribute decides. */
  followsAttribute: boolean;
}

/** What the parser knows of a script that it has reached. */
interface ParserContext {
  /** The page's name in stacks, and the white space that puts the script at its place in it. */
  name: string;
  indent: string;
  /** Takes a script that the parser had to wait for. */
  resume(run: () => void): void;
}

const stateOf = dom.stateOf as (script: Element) => Partial<ScriptState>;
const modules = () => require<typeof import('../../scripts/module-loader')>('../../scripts/module-loader');

function kindOf(script: Element): 'classic' | 'module' | 'importmap' | undefined {
  const language = dom.getAttribute(script, 'language');
  const type = (dom.getAttribute(script, 'type') ?? (language ? `text/${language}` : '')).trim().toLowerCase();
  if (type === 'module' || type === 'importmap') return type;
  return type === '' || JAVASCRIPT_TYPE.test(type) ? 'classic' : undefined;
}

function withCurrentScript(script: Element, current: Element | null, run: () => void): void {
  const state = documentState(script.ownerDocument);
  const outer = state.currentScript;
  state.currentScript = current;
  run();
  state.currentScript = outer;
}

function runClassic(script: Element, source: string, name: string): void {
  const current = script.getRootNode() === page.document || !script.isConnected ? script : null;
  withCurrentScript(script, current, () => loop.invoke(runScript, undefined, source, name));
}

function runGraph(script: Element, graph: Graph, isExternal: boolean): void {
  if (graph) withCurrentScript(script, null, () => modules().runModule(graph));
  if (!graph || isExternal) fire(script, graph ? 'load' : 'error');
}

/** Gives `arrived` what runs the script, or fires its error. That is at once for a module that is here already. */
type Fetch = (arrived: (run: () => void) => void) => void;

function fetchClassic(script: Element, url: string): Fetch {
  const { loadText }: typeof import('../../scripts/resources') = require('../../scripts/resources');
  const integrity = dom.getAttribute(script, 'integrity');
  const isOpaque = !dom.hasAttribute(script, 'crossorigin');
  return (arrived) =>
    loadText(
      url,
      { type: 'classic', integrity, isOpaque },
      dom.getAttribute(script, 'charset') ?? page.characterSet,
      (resource) =>
        arrived(() => {
          if (resource) runClassic(script, resource.text, nameOfScript(resource.url));
          fire(script, resource ? 'load' : 'error');
        }),
    );
}

const inOrder: PendingScript[] = [];

/** For a script that runs as soon as it can, or as soon as the earlier ones in `queue` have run. */
function runWhenFetched(fetch: Fetch, queue: PendingScript[]): void {
  const release = delayLoad();
  const pending: PendingScript = {};
  let isLater = false;
  const runReady = () => {
    while (queue[0]?.run) queue.shift()?.run?.();
  };
  queue.push(pending);
  fetch((run) => {
    pending.run = () => {
      run();
      release();
    };
    if (isLater) runReady();
    else loop.queueTask('network', 'script', runReady);
  });
  isLater = true;
}

/** Returns whether the parser must wait. */
function schedule(script: Element, fetch: Fetch, isModule: boolean, parser: ParserContext | undefined): boolean {
  if (dom.hasAttribute(script, 'async') || (!parser && !stateOf(script).followsAttribute)) {
    runWhenFetched(fetch, []);
  } else if (!parser) {
    runWhenFetched(fetch, inOrder);
  } else if (isModule || dom.hasAttribute(script, 'defer')) {
    const pending: PendingScript = {};
    defer(pending);
    fetch((run) => {
      pending.run = run;
      advance();
    });
  } else {
    fetch(parser.resume);
    return true;
  }
  return false;
}

function sourceOf(script: Element): string | null {
  if (script.namespaceURI !== SVG) return dom.getAttribute(script, 'src');
  return dom.getAttribute(script, 'href') ?? dom.getAttributeIn(script, 'http://www.w3.org/1999/xlink', 'href');
}

/** Of the old scripts with `for` and `event`, only one for the window's load is run. */
function isForAnotherEvent(script: Element): boolean {
  const [target, event] = ['for', 'event'].map((name) => dom.getAttribute(script, name)?.trim().toLowerCase());
  return target !== undefined && event !== undefined && !(target === 'window' && /^onload(\(\))?$/.test(event));
}

/** Returns whether the parser must wait. */
function prepare(script: Element, parser?: ParserContext): boolean {
  const state = stateOf(script);
  if (state.hasStarted || (state.isFromParser && !parser)) return false;
  state.isFromParser = false;
  const src = sourceOf(script);
  const text = childText(script);
  const kind = kindOf(script);
  if ((src === null && !text) || !script.isConnected || !kind) return false;
  state.hasStarted = true;
  state.followsAttribute ||= parser !== undefined;
  if (script.ownerDocument !== page.document) return false;
  if (kind === 'classic' && (dom.hasAttribute(script, 'nomodule') || isForAnotherEvent(script))) return false;

  if (src !== null) {
    const url = src && kind !== 'importmap' ? resolveUrl(src) : undefined;
    if (url === undefined) {
      loop.queueTask('dom', 'error', () => fire(script, 'error'));
      return false;
    }
    if (kind === 'classic') return schedule(script, fetchClassic(script, url), false, parser);
    return schedule(
      script,
      (arrived) =>
        modules().loadModule(
          url,
          (graph) => arrived(() => runGraph(script, graph, true)),
          dom.getAttribute(script, 'integrity'),
        ),
      true,
      parser,
    );
  }

  const [source, name] = parser ? [parser.indent + text, parser.name] : [text, '[inserted script]'];
  if (kind === 'module') {
    const fetch: Fetch = (arrived) =>
      modules().loadInlineModule(source, name, baseUrl(), (graph) =>
        binding('loop').queueTask('network', 'module', () => arrived(() => runGraph(script, graph, false))),
      );
    return schedule(script, fetch, true, parser);
  }
  if (kind === 'classic') runClassic(script, source, name);
  else
    loop.invoke(
      require<typeof import('../../scripts/import-map')>('../../scripts/import-map').addImportMap,
      null,
      text,
      baseUrl(),
    );
  return false;
}

export const prepareParsedScript: (script: Element, parser: ParserContext) => boolean = prepare;

export class HTMLScriptElement extends HTMLElement {
  static supports(type: string): boolean {
    return ['classic', 'module', 'importmap'].includes(type);
  }

  get async(): boolean {
    const { followsAttribute, isFromParser } = stateOf(this);
    return dom.hasAttribute(this, 'async') || !(followsAttribute || isFromParser);
  }

  set async(value: boolean) {
    stateOf(this).followsAttribute = true;
    dom.setPresence(this, 'async', value);
  }

  get text(): string {
    return childText(this);
  }

  set text(text: string) {
    this.textContent = text;
  }
}

/** SVG's scripts have it too. */
export const RUNS: Behaviour<Element> = {
  connected: prepare,
  childrenChanged: prepare,
  attributeChanged(script, name, value) {
    if ((name === 'src' || name === 'href') && value !== null) prepare(script);
  },
  cloned(copy, original) {
    stateOf(copy).hasStarted = stateOf(original).hasStarted;
  },
};

defineElement<Element>(
  HTMLScriptElement,
  'src:url type charset defer? noModule? integrity crossOrigin:nullable referrerPolicy fetchPriority',
  RUNS,
);

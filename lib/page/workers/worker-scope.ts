/** Where a page's worker begins, and the members of its global object. */
import { runScript } from '../../loader/compile';
import { defineEventHandlers, EventTarget } from '../../web/events';
import { setUpGlobalScope } from '../global-scope';
import { nameOfScript, resolveUrl, type Site, setSite } from '../../web/url/site';
import type { Graph } from '../scripts/module-loader';
import { defineInterface, domException, illegalConstructor } from '../../web/webidl';
import { link, tellParent } from '../parent-link';
import { loadScript } from './worker-scripts';

export interface Payload {
  name: string;
  type: 'classic' | 'module';
  url: string;
  site: Site;
  /** Set if the parent had to read the script, and null if that failed. */
  source: string | null | undefined;
}

const loop = binding('loop');
const ports = binding('ports');
const workers = binding('workers');
const modules = (): typeof import('../scripts/module-loader') => require('../scripts/module-loader');

let parent: { port: NativePort; payload: Payload };

/** @global worker */
export class WorkerGlobalScope extends EventTarget {
  constructor() {
    super();
    throw illegalConstructor();
  }
}
defineInterface(WorkerGlobalScope);

/** @global worker */
export class DedicatedWorkerGlobalScope extends WorkerGlobalScope {}
defineInterface(DedicatedWorkerGlobalScope);

function postMessage(message: unknown, transfer: unknown = undefined): void {
  if (arguments.length === 0) throw new TypeError("Failed to execute 'postMessage': 1 argument required.");
  ports.postMessage.call(parent.port, message, transfer);
}

function close(): void {
  workers.closeAfterTask();
}

function importScripts(...references: unknown[]): void {
  if (parent.payload.type === 'module') throw new TypeError('A module worker cannot call importScripts.');
  const urls = references.map((reference) => {
    const url = resolveUrl(`${reference}`);
    if (url === undefined) throw domException(`'${reference}' is not a valid URL.`, 'SyntaxError');
    return url;
  });
  for (const url of urls) {
    let script: ReturnType<typeof loadScript>;
    try {
      script = loadScript(url, 'javascript');
    } catch {
      throw domException(`The script at '${url}' failed to load.`, 'NetworkError');
    }
    runScript(script.text, nameOfScript(script.url));
  }
}

function failToLoad(reason?: string): void {
  if (reason) loop.write(2, `Failed to load ${parent.payload.url}: ${reason}\n`);
  tellParent('failed to load');
  close();
}

function runGraph(graph: Graph): void {
  if (graph && 'record' in graph) modules().runModule(graph);
  else failToLoad(graph && `${graph.error}`);
  ports.start.call(parent.port);
}

function runClassic({ url, source }: Payload): void {
  let text: string;
  try {
    text = source ?? loadScript(url, 'classic').text;
  } catch (error) {
    failToLoad((error as Error).message);
    return;
  }
  loop.invoke(() => runScript(text, nameOfScript(url)));
  ports.start.call(parent.port);
}

export function start(control: NativePort, port: NativePort, payload: Payload): void {
  const { name, type, url, site, source } = payload;
  link.control = control;
  parent = { port, payload };
  setSite({ ...site, url });
  setUpGlobalScope(DedicatedWorkerGlobalScope.prototype);
  defineEventHandlers(globalThis, ['message', 'messageerror']);
  Object.assign(globalThis, { self: globalThis, name, postMessage, close, importScripts });
  ports.forward(port, globalThis);

  if (source === null) failToLoad('there is no such blob, or it is not JavaScript');
  else if (type === 'classic') runClassic(payload);
  else if (source === undefined) modules().loadModule(url, runGraph);
  else modules().loadInlineModule(source, url, url, runGraph);
}

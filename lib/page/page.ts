/** Opens a program as a page: an HTML file, or a lone script on an empty one. */
import type { Program } from '../base/host';
import { runScript } from '../loader/compile';
import { kindOf, readBytes, readText, realPath } from '../base/files';
import { currentSite, setSite, urlOfScript } from '../web/url/site';
import { watchListenerTypes } from './listeners';
import { advance, defer, finishParsing, type PendingScript, page, whenLoaded } from './page-state';
import { setUpWindow } from './window';

const loop = binding('loop');
let isOpen = false;

page.makeDocument = () => require<typeof import('./dom/page-document')>('./dom/page-document').document;

function moveTo(given: string): void {
  const { URL }: typeof import('../web/url') = require('../web/url');
  const origin = /^http:\/\/localhost(?::\d+)?\/?$/.test(given) && URL.parse(given)?.origin;
  if (origin) setSite({ origin, url: `${origin}/` });
  else loop.refuse(`--origin needs http://localhost with a port, such as http://localhost:5173, not '${given}'.`);
}

/** Returns the name that the page's own code has in stacks. */
function locate({ path, source, origin, server }: Program): string {
  if (origin !== undefined) moveTo(origin);
  setSite({ server });
  if (source !== undefined) {
    setSite({ folder: realPath('.').replace(/\/$/, '') });
    return path;
  }
  const kind = kindOf(path);
  if (kind !== 'file') loop.refuse(`cannot run ${path}: ${kind ? 'it is a folder' : 'no such file'}`);
  const slash = path.lastIndexOf('/') + 1;
  const folder = realPath(path.slice(0, slash) || '.').replace(/\/$/, '');
  const file = `${folder}/${path.slice(slash)}`;
  setSite({ folder });
  setSite({ url: urlOfScript(file) });
  return file;
}

function runLoneModule(source: string, name: string): void {
  const { loadInlineModule, runModule }: typeof import('./scripts/module-loader') = require('./scripts/module-loader');
  const script: PendingScript = {};
  loadInlineModule(source, name, currentSite().url, (graph) => {
    script.run = () => runModule(graph);
    advance();
  });
  if (page.readyState === 'loading') defer(script);
  else script.run?.();
}

export function openPage(program: Program): void {
  const name = isOpen ? program.path : locate(program);
  if (!isOpen) {
    setUpWindow();
    watchListenerTypes();
  }
  isOpen = true;
  const playInput = () =>
    require<typeof import('./dom/input/user-input')>('./dom/input/user-input').playInput(program.input);
  const { hasEarlyInput } = binding('browser');
  if (program.input.length > 0 && !hasEarlyInput) whenLoaded(playInput);
  startLoading(program, name);
  if (program.input.length > 0 && hasEarlyInput) playInput();
}

function startLoading(program: Program, name: string): void {
  if (/\.html?$/i.test(name)) {
    if (page.document || page.readyState !== 'loading') loop.refuse(`${name} cannot be opened over another page`);
    page.hasMarkup = true;
    const { parsePage }: typeof import('./dom/page-parser') = require('./dom/page-parser');
    parsePage(program.source ?? readBytes(name), name);
    return;
  }
  const source = program.source ?? readText(name);
  if (name.endsWith('.mjs')) runLoneModule(source, name);
  else loop.invoke(runScript, undefined, source, name);
  finishParsing();
}

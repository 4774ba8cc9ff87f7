// Runs a page under jsdom or happy-dom as rondo would. Usage: peer.mjs jsdom|happy-dom PAGE [--click S | --type S TEXT]...
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';

const [peer, file, ...input] = process.argv.slice(2);
const beside = (url) => fs.readFileSync(path.join(path.dirname(file), url), 'utf8');

// The scripts are put in the page, and `fetch` reads files, so that a peer spends no time on a network.
const html = fs.readFileSync(file, 'utf8').replace(/<script src="(.*?)">/g, (_, url) => `<script>${beside(url)}`);
const prepare = (window) => {
  window.fetch = async (url) => ({ json: async () => JSON.parse(beside(url)) });
  window.setImmediate = setImmediate;
};

async function open() {
  if (peer === 'jsdom') {
    const { JSDOM } = await import('jsdom');
    return new JSDOM(html, { runScripts: 'dangerously', url: 'http://localhost/', beforeParse: prepare }).window;
  }
  const { Window } = await import('happy-dom');
  const settings = { enableJavaScriptEvaluation: true, suppressInsecureJavaScriptEnvironmentWarning: true };
  const window = new Window({ url: 'http://localhost/', console, settings });
  prepare(window);
  window.document.write(html);
  return window;
}

/** A few turns are enough for React's scheduler, and cost no waiting. */
async function settle() {
  for (let i = 0; i < 8; i++) await nextTurn();
}

const window = await open();
await settle();
while (input.length > 0) {
  const isClick = input.shift() === '--click';
  const target = window.document.querySelector(input.shift());
  if (isClick) target.click();
  for (const character of isClick ? '' : input.shift()) {
    Reflect.set(window.HTMLInputElement.prototype, 'value', target.value + character, target);
    target.dispatchEvent(new window.Event('input', { bubbles: true }));
    await settle();
  }
  await settle();
}
process.exit();

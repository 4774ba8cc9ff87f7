// Writes lib/loader/absent-names.ts: what this Node and Chromium have, and rondo lacks. Run it on Node 26 after adding APIs.
// Usage: node tools/list-absent.mjs RONDO
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { builtinModules } from 'node:module';
import path from 'node:path';
import { launchChromium } from '../tests/cli/chromium.mjs';

const rondo = process.argv[2];
const MODULES = builtinModules.filter((name) => !/^_|^(sys|constants|punycode)$/.test(name));

/**
 * Runs on each host. Lists every member, as `owner.name`, or in a page `Class#name` for an instance's.
 * @param {string[]} modules
 */
function listMembers(modules) {
  const found = [];
  const read = (object, key) => {
    try {
      return object[key];
    } catch {
      return undefined;
    }
  };
  const keysOf = (object, isClass) => {
    const keys = [];
    for (let at = object; at && at !== Object.prototype; at = isClass ? null : Object.getPrototypeOf(at))
      keys.push(...Object.getOwnPropertyNames(at));
    return keys.filter((key) => /^[a-zA-Z]\w*$/.test(key) && !/^(on[a-z]+|prototype|constructor)$/.test(key));
  };
  const visit = (owner, object, depth) => {
    const isClass = typeof object === 'function' && /^[A-Z]/.test(owner);
    if (isClass && !modules.length) for (const key of keysOf(object.prototype)) found.push(`${owner}#${key}`);
    for (const key of keysOf(object, isClass)) {
      const value = read(object, key);
      if (Object(value) !== value) continue;
      found.push(`${owner}.${key}`);
      if (depth > 0 && value !== globalThis && !/^std(in|out|err)$/.test(key)) visit(key, value, depth - 1);
    }
  };
  visit('', globalThis, 1);
  for (const name of modules) visit(name.replace(/^node:/, ''), process.getBuiltinModule(name), 1);
  return found;
}

/** @param {string[]} modules */
const call = (modules) => `(${listMembers})(${JSON.stringify(modules)})`;

/**
 * @param {string} program
 * @param {string[]} options
 * @param {string[]} modules
 */
function ask(program, options, modules) {
  const input = `console.log(JSON.stringify(${call(modules)}))`;
  return JSON.parse(
    execFileSync(program, [...options, '-'], { input, maxBuffer: 1 << 26, stdio: ['pipe', 'pipe', 'ignore'] }),
  );
}

/**
 * Globals are `.name`. An instance can be called anything, so its member is `#name`, if the name is telling by itself.
 * @param {string[]} real
 * @param {string[]} own
 */
function difference(real, own) {
  const owned = new Set(own);
  const split = (member) => member.split(/[.#]/);
  const [owners, names] = [0, 1].map((side) => new Set(own.map((member) => split(member)[side])));
  const absent = real.flatMap((member) => {
    const [owner, name] = split(member);
    if (owned.has(member) || !owners.has(owner)) return [];
    if (!member.includes('#')) return [member];
    return !names.has(name) && name.length >= 8 && /[a-z][A-Z]/.test(name) ? [`#${name}`] : [];
  });
  const lines = [...new Set(absent)]
    .sort()
    .join(' ')
    .match(/.{1,119}( |$)/g);
  return `\`\n${lines.map((line) => line.trim()).join('\n')}\n\``;
}

const browser = await launchChromium();
const page = await browser.newPage();
// Much is only there in a secure context.
await page.route('https://page.invalid/', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
await page.goto('https://page.invalid/');
const inChromium = await page.evaluate(call([]));
await browser.close();

fs.writeFileSync(
  path.join(import.meta.dirname, '../lib/loader/absent-names.ts'),
  `/** What the real hosts have and rondo lacks. tools/list-absent.mjs writes this file, and explains the marks. */

export const ON_NODE: string = ${difference(ask(process.execPath, [], MODULES), ask(rondo, [], MODULES))};

export const IN_A_PAGE: string = ${difference(inChromium, ask(rondo, ['--host', 'browser'], []))};
`,
);

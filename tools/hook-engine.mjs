// Prepares the released QuickJS for linking, as src/engine/hooks.txt says. No instruction changes: only the symbols
// that calls are linked to. Writes quickjs.o and quickjs-insides.h, and fails if a hook would not take effect.
// Usage, in the output folder: node hook-engine.mjs HOOKS LIBQUICKJS QUICKJS_H AR OBJCOPY READELF
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { Engine } from './describe-engine.mjs';

const [list, archive, publicHeader, ar, objcopy, readelf] = process.argv.slice(2);

const SYMBOL_SIZE = 24;
const RELOCATION_SIZE = 24;
const SECTION_HEADER_SIZE = 64;
const GLOBAL_FUNCTION = 0x12;

/**
 * The sections and symbols of a 64-bit little-endian ELF file. `at` is where each starts.
 * @param {string} path
 */
function readObject(path) {
  const bytes = fs.readFileSync(path);
  const long = (at) => Number(bytes.readBigInt64LE(at));
  const text = (at) => bytes.toString('latin1', at, bytes.indexOf(0, at));
  const header = (index) => long(0x28) + index * SECTION_HEADER_SIZE;
  const sectionNames = long(header(bytes.readUInt16LE(0x3e)) + 24);
  const sections = Array.from({ length: bytes.readUInt16LE(0x3c) }, (_, index) => ({
    name: text(sectionNames + bytes.readUInt32LE(header(index))),
    at: long(header(index) + 24),
    size: long(header(index) + 32),
  }));
  const [table, names] = ['.symtab', '.strtab'].map((wanted) => sections.find(({ name }) => name === wanted));
  const symbols = Array.from({ length: table.size / SYMBOL_SIZE }, (_, index) => {
    const at = table.at + index * SYMBOL_SIZE;
    const section = sections[bytes.readUInt16LE(at + 6)]?.name;
    return { index, at, section, name: text(names.at + bytes.readUInt32LE(at)) || section, value: long(at + 8) };
  });
  return { bytes, long, sections, symbols: new Map(symbols.map((symbol) => [symbol.name, symbol])) };
}

/**
 * Points each call of the function, and each use of its address, at `hook_NAME`. Returns where it did.
 * @param {ReturnType<typeof readObject>} object
 * @param {{ name: string, callers: string[] }} hook
 */
function redirect({ bytes, long, sections, symbols }, { name, callers }) {
  const replacement = symbols.get(`hook_${name.split('.')[0]}`);
  // Undefined, so that the linker insists on ours.
  bytes.fill(0, replacement.at + 4, replacement.at + SYMBOL_SIZE)[replacement.at + 4] = GLOBAL_FUNCTION;
  const originals = [symbols.get(name)?.index, symbols.get(`.text.${name}`)?.index];
  const users = new Set();
  for (const section of sections) {
    const [, kind, user] = /^\.rela\.(text|data)\.(.*)/.exec(section.name) ?? [];
    if (!kind || (callers.length > 0 && !callers.includes(user))) continue;
    // Any other addend is a jump into the middle, from the function's own cold part.
    const addend = kind === 'text' ? -4 : 0;
    for (let at = section.at; at < section.at + section.size; at += RELOCATION_SIZE) {
      if (!originals.includes(bytes.readUInt32LE(at + 12)) || long(at + 16) !== addend) continue;
      bytes.writeUInt32LE(replacement.index, at + 12);
      users.add(user);
    }
  }
  return users;
}

const lines = fs.readFileSync(list, 'utf8').matchAll(/^(hook|borrow) (\S+)(?: from (.*))?/gm);
const wanted = [...lines].map(([, verb, name, callers]) => ({ verb, name, callers: callers?.split(' ') ?? [] }));
const hooks = wanted.filter(({ verb }) => verb === 'hook');

execFileSync(ar, ['x', archive, 'quickjs.o']);
const engine = new Engine(readelf, 'quickjs.o', fs.readFileSync(publicHeader, 'utf8'));
const released = readObject('quickjs.o');
const header = [
  '#pragma once',
  ...['pthread', 'quickjs', 'stdarg'].map((name) => `#include <${name}.h>`),
  engine.types(),
];
const additions = [];
for (const { verb, name } of wanted) {
  const { section, value } = released.symbols.get(name) ?? {};
  if (section === undefined) throw new Error(`this build of QuickJS has no symbol ${name}`);
  // The compiler has changed the parameters of a clone, such as NAME.isra.0, so its user declares it.
  const [plainName, clone] = name.split('.');
  const isLinkedLater = section === '';
  if (!isLinkedLater) additions.push(`real_${plainName}=${section}:${value},global`);
  if (!isLinkedLater && !clone) header.push(engine.declaration(name, `real_${name}`));
  if (verb !== 'hook') continue;
  additions.push(`hook_${plainName}=0,global`);
  if (!clone) header.push(engine.declaration(name, `hook_${name}`));
}
execFileSync(objcopy, [...additions.map((symbol) => `--add-symbol=${symbol}`), 'quickjs.o']);

const object = readObject('quickjs.o');
for (const hook of hooks) {
  const users = redirect(object, hook);
  const missed = hook.callers.find((caller) => !users.has(caller));
  if (missed || users.size === 0) throw new Error(`${missed ?? 'QuickJS'} does not call ${hook.name} in this build`);
  if (hook.callers.length === 0 && engine.isEverInlined(hook.name)) {
    throw new Error(`this build of QuickJS inlines ${hook.name}, so name the callers that its hook needs`);
  }
}
fs.writeFileSync('quickjs.o', object.bytes);
fs.writeFileSync('quickjs-insides.h', `${header.join('\n')}\n`);

// Bundles the page into one file, and writes it as the two C strings that go around a trace's data.
// Usage: node build.mjs OUT.c
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';

const here = (name) => path.join(import.meta.dirname, name);

/** @param {string} name */
function bundle(name) {
  const options = { bundle: true, minify: true, charset: 'utf8', target: 'es2022', write: false };
  return buildSync({ entryPoints: [here(name)], ...options }).outputFiles[0].text;
}

const literal = (text) => JSON.stringify(text).replaceAll('?', '\\?');

const [before, after] = fs.readFileSync(here('page.html'), 'utf8').split('{{data}}');
fs.writeFileSync(
  process.argv[2],
  `const char viewer_before_data[] = ${literal(before.replace('{{style}}', () => bundle('style.css')))};\n` +
    `const char viewer_after_data[] = ${literal(after.replace('{{script}}', () => bundle('main.ts')))};\n`,
);

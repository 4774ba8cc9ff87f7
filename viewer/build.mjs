// Bundles each page into one text, and writes those as C strings.
// Usage: node build.mjs TRACE.c PLAY.c
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';

const here = (name) => path.join(import.meta.dirname, name);
const read = (name) => fs.readFileSync(here(name), 'utf8');

/** @param {string} name */
function bundle(name) {
  const options = { bundle: true, minify: true, charset: 'utf8', target: 'es2022', write: false };
  return buildSync({ entryPoints: [here(name)], ...options }).outputFiles[0].text;
}

/**
 * The two texts that go around a page's data.
 * @param {string} name
 * @param {string} script
 * @param {string} style
 * @param {string} policy
 */
function page(name, script, style, policy = '') {
  const [before, after] = read('page.html').replace('{{policy}}', policy).split('{{data}}');
  return {
    [`${name}_before_data`]: before.replace('{{style}}', () => bundle(style)),
    [`${name}_after_data`]: after.replace('{{script}}', () => bundle(script)),
  };
}

/**
 * @param {string} file
 * @param {Record<string, string>} texts
 */
function writeC(file, texts) {
  const literal = (text) => JSON.stringify(text).replaceAll('?', '\\?');
  const lines = Object.entries(texts).map(([name, text]) => `const char ${name}[] = ${literal(text)};\n`);
  fs.writeFileSync(file, lines.join(''));
}

writeC(process.argv[2], page('viewer', 'trace-page.ts', 'style.css'));

const lessons = JSON.parse(read('../examples/lessons/index.json'));
for (const lesson of lessons) lesson.source = read(`../examples/lessons/${lesson.file}`);
writeC(process.argv[3], {
  ...page('play', 'play/served.ts', 'play/style.css', "; connect-src 'self'"),
  ...page('lesson', 'play/exported.ts', 'play/style.css'),
  play_lessons: JSON.stringify(lessons),
});

// Turns lib/**/*.ts, and the npm packages that they import, into one script for each module, and writes the manifest
// that tools/embed-library.c compiles to bytecode. A module's id is its path, less `.ts` or `/index.ts`.
// Usage: node build-library.mjs OUT_FOLDER
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import path from 'node:path';

const require = createRequire(import.meta.url);
const root = path.join(import.meta.dirname, '..');
const lib = path.join(root, 'lib');
const out = process.argv[2];

const SCOPES = { node: 1, window: 2, worker: 4 };
const GLOBAL_TAG = /@global ([a-z ]+?)(?: as (\w+))?\s*\*\/\s*export (?:async )?(?:const|class|function) (\w+)/g;

const loader = fs.readFileSync(path.join(root, 'src/engine/library.c'), 'utf8');
const BUILT_INS = /BUILT_INS[^{]*\{([^}]*)/.exec(loader)[1].match(/\w+/g);

/**
 * Puts a module in a scope that has the original of each built-in that it mentions.
 * @param {string} code
 */
function wrap(code) {
  const used = BUILT_INS.filter((name) => new RegExp(`\\b${name}\\b`).test(code));
  const originals = used.map((name) => `var ${name} = builtIns.${name};`).join('');
  return `(function (builtIns) {${originals}return function (exports, require, module, binding) {${code}\n}})`;
}

const RECIPE_FILES = ['tools/build-library.mjs', 'tools/lighten-script.mjs', 'package-lock.json'];
const recipe = BUILT_INS + RECIPE_FILES.map((name) => fs.readFileSync(path.join(root, name))).join('');

/**
 * Returns the path of a file that holds what `make` returns, which is called only if `input` is new.
 * @param {string} input
 * @param {() => string} make
 */
function cached(input, make) {
  const file = path.join(out, `${createHash('sha1').update(recipe).update(input).digest('hex')}.js`);
  if (!fs.existsSync(file)) {
    fs.writeFileSync(`${file}.part`, wrap(make()));
    fs.renameSync(`${file}.part`, file);
  }
  return file;
}

/**
 * The id of the module that `specifier` names. A package's import of a built-in means rondo's own.
 * @param {string} specifier
 * @param {string} importer The file's path under lib/.
 */
function resolve(specifier, importer) {
  if (specifier.startsWith('.')) return path.posix.join(importer, '..', specifier);
  const bare = specifier.replace(/\/$/, '');
  return isBuiltin(bare) ? `node/${bare.replace(/^node:/, '')}` : `npm/${specifier}`;
}

// TypeScript's CommonJS exports are plain properties. esbuild's are getters, which an interpreter pays for at each use.
/**
 * @param {string} name
 * @param {string} source
 */
function transpile(name, source) {
  const ts = require('typescript');
  const compilerOptions = { target: 'es2024', module: 'commonjs', removeComments: true, isolatedModules: true };
  const { outputText, diagnostics } = ts.transpileModule(source, { compilerOptions, reportDiagnostics: true });
  if (diagnostics.length > 0)
    throw new Error(`lib/${name}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText)}`);
  return require('./lighten-script.mjs')
    .lighten(outputText)
    .replace('Object.defineProperty(exports, "__esModule", { value: true });', '')
    .replace(/\brequire\((["'])([^"']+)\1\)/g, (_, _quote, specifier) => `require("${resolve(specifier, name)}")`);
}

/** @param {string} name */
async function bundle(name) {
  const builtins = {
    name: 'builtins',
    setup(build) {
      if (name === 'fake-indexeddb')
        build.onResolve({ filter: /\/(scheduling|FakeEventTarget)\.js$/ }, () => ({
          path: 'page/indexed-db/events',
          external: true,
        }));
      build.onResolve({ filter: /^[^.]/ }, ({ path: specifier, kind }) => {
        if (name === 'parse5' && specifier === 'entities/decode')
          return { path: 'page/dom/markup/late-entities', external: true };
        const id = resolve(specifier, '');
        return kind !== 'entry-point' && id.startsWith('node/') ? { path: id, external: true } : undefined;
      });
    },
  };
  const { outputFiles } = await require('esbuild').build({
    stdin: { contents: `module.exports = require(${JSON.stringify(name)});`, resolveDir: root },
    bundle: true,
    format: 'cjs',
    platform: 'neutral',
    mainFields: ['main', 'module'],
    target: 'es2024',
    minifySyntax: true,
    minifyWhitespace: true,
    plugins: [builtins],
    write: false,
  });
  let { text } = outputFiles[0];
  if (name === 'web-streams-polyfill') text = `var { TypeError, RangeError } = require('web/streams/errors');${text}`;
  // Fake timers replace this global.
  return /\bqueueMicrotask\b/.test(text) ? `var { queueMicrotask } = binding('loop');${text}` : text;
}

fs.mkdirSync(out, { recursive: true });
const modules = new Map();
const packages = new Set();
const globals = [];
const inert = new Set();

const names = fs.globSync('**/*.ts', { cwd: lib, exclude: ['**/*.d.ts'] });
const files = new Map(names.map((name) => [name.replace(/(\/index)?\.ts$/, ''), name]));

for (const [id, name] of files) {
  const source = fs.readFileSync(path.join(lib, name), 'utf8');
  const file = cached(name + source, () => transpile(name, source));
  modules.set(id, file);
  if (/@inert\b/.test(source)) inert.add(id);
  for (const [, used] of fs.readFileSync(file, 'utf8').matchAll(/require\("([^"]+)"\)/g)) {
    if (used.startsWith('npm/')) packages.add(used.slice('npm/'.length));
    else if (!files.has(used)) throw new Error(`lib/${name} imports lib/${used}, which is not there`);
  }
  for (const [, words, alias, exported] of source.matchAll(GLOBAL_TAG)) {
    const scopes = words.split(' ').reduce((bits, word) => bits | (SCOPES[word] ?? 0), 0);
    globals.push({ name: alias ?? exported, exported, id, scopes, enumerable: words.includes('enumerable') });
  }
}

// These run on Node, so each is kept as a module that exports its text.
for (const name of fs.globSync('**/*.{mjs,cjs}', { cwd: lib })) {
  const text = `module.exports = ${JSON.stringify(fs.readFileSync(path.join(lib, name), 'utf8'))};`;
  modules.set(
    name,
    cached(text, () => text),
  );
}

for (const name of packages) {
  const text = await bundle(name);
  modules.set(
    `npm/${name}`,
    cached(text, () => text),
  );
}

const ids = [...modules.keys()].sort();
globals.sort((a, b) => (a.name < b.name ? -1 : 1));
const lines = [
  ...ids.map((id) => `module ${id} ${path.basename(modules.get(id))} ${Number(inert.has(id))}`),
  ...globals.map((g) => `global ${g.name} ${g.exported} ${ids.indexOf(g.id)} ${g.scopes} ${Number(g.enumerable)}`),
];
fs.writeFileSync(path.join(out, 'manifest'), `${lines.join('\n')}\n`);

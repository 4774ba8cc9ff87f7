// What each specifier means to `require` and to `import`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import tree from './fixtures/tree.cjs';

const named = (...files) => Object.fromEntries(files.map((file) => [file, `module.exports = '${file}';`]));
const root = tree({
  'package.json': `\ufeff${JSON.stringify({
    name: 'self',
    exports: { './own': './plain.js' },
    imports: {
      '#a': { require: './plain.js', default: './folder/index.js' },
      '#b/*': './folder/*.js',
      '#c': 'old',
      '#no': null,
    },
  })}\r\n`,
  'importer.mjs': 'export default (specifier) => import(specifier);',
  'node_modules/old/package.json': { main: 'lib/main' },
  'node_modules/bad/package.json': '{',
  'node_modules/mixed/package.json': { exports: { '.': './a.js', node: './a.js' } },
  'node_modules/@scope/sugar/package.json': { exports: './main.js' },
  'node_modules/new/package.json': {
    main: 'unused.js',
    exports: {
      '.': { browser: './unused.js', node: { import: './imported.js', require: './required.js' } },
      './list': ['bad:target', './required.js'],
      './x/*': './any/*.js',
      './x/*.js': './any/*.js',
      './x/private/*': null,
      './out': '../old/lib/main.js',
      './gone': './gone.js',
    },
  },
  ...named(
    'plain.js',
    'folder/index.js',
    'folder.cjs',
    'é b.js',
    'node_modules/old/lib/main.js',
    'node_modules/old/extra.js',
  ),
  ...named('node_modules/new/imported.js', 'node_modules/new/required.js', 'node_modules/new/any/a/b.js'),
  ...named('node_modules/@scope/sugar/main.js', 'node_modules/bare/index.js', 'node_modules/single.js'),
});
fs.symlinkSync('folder', `${root}/link`);

const NOT_FOUND = 'ERR_MODULE_NOT_FOUND';
const table = [
  ['./plain.js', 'plain.js'],
  ['./plain', 'plain.js', NOT_FOUND],
  ['./folder', 'folder/index.js', 'ERR_UNSUPPORTED_DIR_IMPORT'],
  ['./folder/../plain.js', 'plain.js'],
  ['./link/index.js', 'folder/index.js'],
  ['./é b.js', 'é b.js'],
  ['./%C3%A9%20b.js', 'MODULE_NOT_FOUND', 'é b.js'],
  ['./folder%2Findex.js', 'MODULE_NOT_FOUND', 'ERR_INVALID_MODULE_SPECIFIER'],
  [`${root}/plain.js`, 'plain.js'],
  [pathToFileURL(`${root}/plain.js`).href, 'MODULE_NOT_FOUND', 'plain.js'],
  ['./none.js', 'MODULE_NOT_FOUND', NOT_FOUND],
  ['none', 'MODULE_NOT_FOUND', NOT_FOUND],
  ['old', 'node_modules/old/lib/main.js'],
  ['old/extra', 'node_modules/old/extra.js', NOT_FOUND],
  ['bare', 'node_modules/bare/index.js'],
  ['single', 'node_modules/single.js', NOT_FOUND],
  ['bad', 'ERR_INVALID_PACKAGE_CONFIG'],
  ['mixed', 'ERR_INVALID_PACKAGE_CONFIG'],
  ['@scope/sugar', 'node_modules/@scope/sugar/main.js'],
  ['@scope/sugar/main.js', 'ERR_PACKAGE_PATH_NOT_EXPORTED'],
  ['new', 'node_modules/new/required.js', 'node_modules/new/imported.js'],
  ['new/list', 'node_modules/new/required.js'],
  ['new/x/a/b', 'node_modules/new/any/a/b.js'],
  ['new/x/a/b.js', 'node_modules/new/any/a/b.js'],
  ['new/x/private/a', 'ERR_PACKAGE_PATH_NOT_EXPORTED'],
  ['new/x/../required', 'ERR_INVALID_MODULE_SPECIFIER'],
  ['new/out', 'ERR_INVALID_PACKAGE_TARGET'],
  ['new/gone', 'MODULE_NOT_FOUND', NOT_FOUND],
  ['self/own', 'plain.js'],
  ['#a', 'plain.js', 'folder/index.js'],
  ['#b/index', 'folder/index.js'],
  ['#c', 'node_modules/old/lib/main.js'],
  ['#no', 'ERR_PACKAGE_IMPORT_NOT_DEFINED'],
  ['node:none', 'ERR_UNKNOWN_BUILTIN_MODULE'],
  ['test', 'MODULE_NOT_FOUND', NOT_FOUND],
  ['https://example.invalid/a.js', 'MODULE_NOT_FOUND', 'ERR_UNSUPPORTED_ESM_URL_SCHEME'],
];

const require = createRequire(`${root}/`);
const { default: load } = await import(pathToFileURL(`${root}/importer.mjs`));
const outcome = (attempt) => Promise.try(attempt).catch((error) => error.code ?? error);
for (const [specifier, required, imported = required] of table) {
  assert.equal(await outcome(() => require(specifier)), required, `require ${specifier}`);
  assert.equal(await outcome(async () => (await load(specifier)).default), imported, `import ${specifier}`);
}

assert.equal(require.resolve('./link'), `${root}/folder/index.js`);
assert.equal(require.resolve('./index', { paths: [`${root}/folder`] }), `${root}/folder/index.js`);
assert.equal(require.resolve('fs'), 'fs');
assert.equal(require.resolve.paths('old')[0], `${root}/node_modules`);

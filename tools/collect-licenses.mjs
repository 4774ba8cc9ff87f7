// Copies the licences of all that an installed rondo carries into its share/doc/rondo/licenses.
// Usage: node collect-licenses.mjs ENVIRONMENT BUILD PREFIX
import fs from 'node:fs';
import path from 'node:path';

const [environment, build, prefix] = process.argv.slice(2);
const out = path.join(prefix, 'share/doc/rondo/licenses');
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const index = [];

/**
 * @param {string} name
 * @param {string} version
 * @param {string} license
 * @param {string} folder
 * @param {string[]} files
 */
function add(name, version, license, folder, files) {
  if (files.length === 0) throw new Error(`found no licence for ${name} in ${folder}`);
  for (const file of files) fs.cpSync(path.join(folder, file), path.join(out, name, file), { recursive: true });
  index.push(`${name} ${version}: ${license}`);
}

// The engine is linked in, and the other libraries lie beside the program.
const carried = ['lib/quickjs/libquickjs.a', ...fs.readdirSync(`${prefix}/lib/rondo`).map((name) => `lib/${name}`)];
const records = fs
  .globSync('conda-meta/*.json', { cwd: environment })
  .map((file) => readJson(path.join(environment, file)));
const owners = carried.map((file) => {
  const owner = records.find((record) => record.files.includes(file));
  if (!owner) throw new Error(`no package of ${environment} has ${file}`);
  return owner;
});
for (const { name, version, license, files, extracted_package_dir: unpacked } of new Set(owners)) {
  // GCC's libraries install their licence. The other packages keep theirs in the cache.
  const installed = files.find((file) => file.startsWith('share/licenses/'));
  if (installed) {
    add(name, version, license, path.join(environment, path.dirname(installed)), [path.basename(installed)]);
    continue;
  }
  const folder = path.join(unpacked, 'info/licenses');
  if (!fs.existsSync(folder))
    throw new Error(`${name} has left conda's package cache. Remove ${environment} and try again.`);
  add(name, version, license, folder, fs.readdirSync(folder));
}

// The npm packages are those that the library and the editor bundle, with all that they depend on.
const { packages } = readJson('package-lock.json');
const manifest = fs.readFileSync(path.join(build, 'library/manifest'), 'utf8');
const bundled = new Set(
  Array.from(manifest.matchAll(/^module npm\/((?:@[^/]+\/)?[^/ ]+)/gm), ([, name]) => `node_modules/${name}`),
);
for (const [, name] of fs.readFileSync('viewer/play/editor.ts', 'utf8').matchAll(/ from '(@.*)'/g)) {
  bundled.add(`node_modules/${name}`);
}
for (const folder of bundled) {
  const { version, license, dependencies = {} } = packages[folder];
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  // A few publish no text, and name their licence and author only here.
  if (files.length === 0 && license) files.push('package.json');
  add(folder.replaceAll('node_modules/', ''), version, license, folder, files);
  for (const name of Object.keys(dependencies)) {
    bundled.add([`${folder}/node_modules/${name}`, `node_modules/${name}`].find((each) => each in packages));
  }
}

fs.writeFileSync(path.join(out, 'INDEX'), `${index.sort().join('\n')}\n`);

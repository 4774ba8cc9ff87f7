// Sets up the projects in fixtures/, for the tests here and for bench/suites.mjs.
import fs from 'node:fs';
import path from 'node:path';
import { folderWith } from '../cli/rondo.mjs';

/** A copy of the project, with the packages of one of the folders in versions/, and what is expected of it. */
export function setUp(name, version = 'newest') {
  const cwd = folderWith();
  fs.cpSync(path.join(import.meta.dirname, 'fixtures', name), cwd, { recursive: true });
  fs.symlinkSync(path.join(import.meta.dirname, 'versions', version, 'node_modules'), path.join(cwd, 'node_modules'));
  return { cwd, ...JSON.parse(fs.readFileSync(path.join(cwd, 'expect.json'), 'utf8')) };
}

// Drives the built program for the tests in this folder.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const ROOT = path.join(import.meta.dirname, '..', '..');
export const RONDO = process.env.RONDO ?? path.join(ROOT, 'build', 'rondo');

/** Runs rondo to its end, from the repository's root unless `cwd` is given. */
export function rondo(args, options = {}) {
  const settings = { cwd: ROOT, encoding: 'utf8', timeout: 60_000, maxBuffer: 1 << 28, ...options };
  const { status, signal, stdout, stderr, error } = spawnSync(RONDO, args, settings);
  // A program may end before it has been given all of its input.
  if (error && error.code !== 'EPIPE') throw error;
  return { status, signal, stdout, stderr };
}

/** A new folder that holds these files, and is removed when the tests end. */
export function folderWith(files = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'rondo-test-')));
  folders.push(folder);
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), contents);
  }
  return folder;
}

const folders = [];
process.on('exit', () => {
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true });
});

/** The JSON report of a search. Unless it is given a limit, it has time to complete on a busy machine. */
export function explore(args, options = {}) {
  const limit = args.includes('--budget') || args.includes('--runs') ? [] : ['--budget', '50s'];
  const { status, stdout, stderr } = rondo(['explore', '--json', ...limit, ...args], options);
  if (status !== 0 && status !== 1) throw new Error(`explore exited with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

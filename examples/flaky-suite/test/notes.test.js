import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { afterEach, beforeEach, test } from 'node:test';
import { loadNotes } from '../notes.js';

let folder;
beforeEach(async () => {
  folder = await mkdtemp(`${tmpdir()}/notes-`);
  await writeFile(`${folder}/1`, 'milk');
  await writeFile(`${folder}/2`, 'eggs');
});
afterEach(() => rm(folder, { recursive: true }));

test('loads every note', async () => {
  assert.equal((await loadNotes(folder)).length, 2);
});

test('puts the oldest note first', async () => {
  assert.equal((await loadNotes(folder))[0], 'milk');
});

import { readdir, readFile } from 'node:fs/promises';

export async function loadNotes(folder) {
  const names = await readdir(folder);
  return Promise.all(names.map((name) => readFile(`${folder}/${name}`, 'utf8')));
}

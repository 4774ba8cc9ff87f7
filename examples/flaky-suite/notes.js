import { readdir, readFile } from 'node:fs/promises';

export async function loadNotes(folder) {
  const notes = [];
  const load = async (name) => notes.push(await readFile(`${folder}/${name}`, 'utf8'));
  await Promise.all((await readdir(folder)).map(load));
  return notes;
}

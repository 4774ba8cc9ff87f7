/** Texts of the simulation's, with a `*` for each part that will be another on Node. */

/** A pid, a port, a time, a hash or an id, as opposed to a word with a number after it. */
function looksRandom(word: string): boolean {
  const changes = word.match(/\d(?=[a-zA-Z])|[a-zA-Z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))/g)?.length ?? 0;
  return word.length >= 6 && changes >= 2;
}

export function generalise(text: string, randomNames: string[]): string {
  const SUFFIX_LENGTH = 6;
  return randomNames
    .reduce((result, name) => result.replaceAll(name, `${name.slice(0, -SUFFIX_LENGTH)}*`), text)
    .replace(/[\w-]{20,}|[a-zA-Z\d]+/g, (word) => (looksRandom(word) ? '*' : word))
    .replace(/\d{4,}(?!\d| ms)/g, '*')
    .replace(/\*([.-]?\*)+/g, '*');
}

/** The preload's `patterns` are made in the same way. */
export const sourceOf = (pattern: string): string =>
  pattern.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', '.*?');

export const toRegex = (pattern: string): RegExp => new RegExp(`^${sourceOf(pattern)}$`, 's');

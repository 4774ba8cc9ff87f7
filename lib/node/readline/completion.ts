/** What Tab does with a completer's answer. */
import { displayWidth } from '../../base/inspect/width';

export type Completion = [matches: string[], stem: string];

export function sharedStart(words: string[]): string {
  let shared = words[0] ?? '';
  while (!words.every((word) => word.startsWith(shared))) shared = shared.slice(0, -1);
  return shared;
}

/** One to a row, if the screen's width is unknown. An empty word parts two groups. */
export function inColumns(words: string[], screenWidth: number): string {
  const width = words.reduce((most, word) => Math.max(most, displayWidth(word)), 0) + 2;
  const perRow = (Number.isFinite(screenWidth) && Math.floor(screenWidth / width)) || 1;
  let text = '\r\n';
  let inRow = 0;
  for (const [index, word] of words.entries()) {
    if (word === '' || inRow === perRow) {
      text += '\r\n';
      inRow = 0;
    }
    if (inRow > 0) text += ' '.repeat(width - displayWidth(words[index - 1]));
    text += word || '\r\n';
    if (word !== '') inRow++;
  }
  return inRow > 0 ? `${text}\r\n\r\n` : text;
}

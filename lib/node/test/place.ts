import { placeOf, sourceNamed } from '../../loader/failure';
import { pathOfUrl } from '../../loader/modules/paths';

export type Place = { file: string; line: number; column: number };

let lastSource: { file: string; lines: string[] | undefined } | undefined;

function linesOf(file: string): string[] | undefined {
  if (lastSource?.file !== file) lastSource = { file, lines: sourceNamed(file)?.split('\n') };
  return lastSource.lines;
}

/** Where the program has called from. */
export function callersPlace(): Place | undefined {
  const frame = placeOf(new Error());
  if (!frame) return undefined;
  const { file, line } = frame;
  // The engine places a call at its bracket, and V8 at the name before that.
  const before = linesOf(file)?.[line - 1]?.slice(Math.max(0, frame.column - 100), frame.column - 1) ?? '';
  const column = frame.column - (/[\w$]*$/.exec(before) as string[])[0].length;
  return { file: file.startsWith('file:') ? pathOfUrl(file) : file, line, column };
}

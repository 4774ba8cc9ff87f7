/** The escape sequences that move a terminal's cursor and clear parts of its screen. */
import { codedError, invalidArgValue } from '../../base/errors';
import type { Done, Sink } from '../stream/types';
import { validateFunction } from '../../base/validate';

const CSI = '\x1b[';

export const sequences = {
  cursorTo: (x: number, y?: number | null) => (typeof y === 'number' ? `${CSI}${y + 1};${x + 1}H` : `${CSI}${x + 1}G`),
  moveCursor: (dx: number, dy: number) =>
    (dx ? `${CSI}${Math.abs(dx)}${dx < 0 ? 'D' : 'C'}` : '') + (dy ? `${CSI}${Math.abs(dy)}${dy < 0 ? 'A' : 'B'}` : ''),
  clearLine: (direction: number) => `${CSI}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`,
  clearScreenDown: () => `${CSI}0J`,
};

function send(stream: Sink, text: string, callback: Done | undefined): boolean {
  if (callback !== undefined) validateFunction(callback, 'callback');
  if (stream !== undefined && stream !== null && text !== '') return stream.write(text, callback);
  if (callback) binding('loop').nextTick(callback, null);
  return true;
}

export function cursorTo(stream: Sink, x: number, y?: number | Done, callback?: Done): boolean {
  if (typeof y === 'function') return cursorTo(stream, x, undefined, y);
  if (Number.isNaN(x) || Number.isNaN(y)) throw invalidArgValue(Number.isNaN(x) ? 'x' : 'y', Number.NaN);
  if (typeof x === 'number') return send(stream, sequences.cursorTo(x, y), callback);
  if (typeof y !== 'number' || !stream) return send(stream, '', callback);
  throw codedError(TypeError, 'ERR_INVALID_CURSOR_POS', 'Cannot set cursor row without setting its column');
}

export const moveCursor = (stream: Sink, dx: number, dy: number, callback?: Done) =>
  send(stream, sequences.moveCursor(dx, dy), callback);
export const clearLine = (stream: Sink, direction: number, callback?: Done) =>
  send(stream, sequences.clearLine(direction), callback);
export const clearScreenDown = (stream: Sink, callback?: Done) => send(stream, sequences.clearScreenDown(), callback);

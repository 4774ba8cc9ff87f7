import process = require('../process');
import { codedError } from '../../base/errors';
import { validateInteger } from '../../base/validate';
import { SyncOutput } from './output';
import type { Environment } from '../process/types';

const system = binding('system');

const readline = (): typeof import('../readline') => require('../readline');

export function validateTerminal(fd: number): void {
  if (fd >> 0 !== fd || fd < 0)
    throw codedError(RangeError, 'ERR_INVALID_FD', `"fd" must be a positive integer: ${fd}`);
  if (!['terminal', 'stream'].includes(system.descriptorKind(fd))) {
    throw codedError(Error, 'ERR_TTY_INIT_FAILED', `TTY initialization failed: descriptor ${fd} is not a terminal`);
  }
}

/** Bits of colour, by the conventions of force-color.org, no-color.org and the terminal's own variables. */
function colorDepth(env: Environment): number {
  const { FORCE_COLOR, NO_COLOR, NODE_DISABLE_COLORS, COLORTERM, TERM = '', TMUX, TERM_PROGRAM } = env;
  if (FORCE_COLOR !== undefined) return { '': 4, true: 4, 1: 4, 2: 8, 3: 24 }[FORCE_COLOR] ?? 1;
  if (NO_COLOR || NODE_DISABLE_COLORS || TERM === 'dumb') return 1;
  if (TMUX || COLORTERM === 'truecolor' || COLORTERM === '24bit' || /truecolor|kitty/.test(TERM)) return 24;
  if (TERM.startsWith('xterm-256') || TERM_PROGRAM === 'Apple_Terminal') return 8;
  return COLORTERM || /^(?:xterm|screen|tmux|rxvt|vt[12][02]0|putty|konsole)|color|ansi|linux/i.test(TERM) ? 4 : 1;
}

export class WriteStream extends SyncOutput {
  declare isTTY: boolean;
  declare columns: number | undefined;
  declare rows: number | undefined;

  constructor(fd: number) {
    validateTerminal(fd);
    super(fd);
    this._refreshSize();
  }

  _refreshSize(): void {
    const size = system.windowSize(this.fd);
    if (typeof size === 'number' || (size[0] === this.columns && size[1] === this.rows)) return;
    [this.columns, this.rows] = size;
    this.emit('resize');
  }

  getWindowSize() {
    return [this.columns, this.rows];
  }

  getColorDepth(env = process.env): number {
    return colorDepth(env);
  }

  hasColors(count: number | Environment = 16, env = process.env): boolean {
    if (typeof count === 'object') return 2 ** colorDepth(count) >= 16;
    validateInteger(count, 'count', 2);
    return 2 ** colorDepth(env) >= count;
  }

  cursorTo(x: number, y?: number, callback?: () => void) {
    return readline().cursorTo(this, x, y, callback);
  }

  moveCursor(dx: number, dy: number, callback?: () => void) {
    return readline().moveCursor(this, dx, dy, callback);
  }

  clearLine(direction: number, callback?: () => void) {
    return readline().clearLine(this, direction, callback);
  }

  clearScreenDown(callback?: () => void) {
    return readline().clearScreenDown(this, callback);
  }
}

WriteStream.prototype.isTTY = true;

/** What a console needs of a Node stream. */

export interface OutputStream {
  isTTY?: boolean;
  write(text: string, done?: (error?: Error | null) => void): unknown;
  getColorDepth?(): number;
  once?(type: 'error', listener: () => void): unknown;
  removeListener?(type: 'error', listener: () => void): unknown;
  listenerCount?(type: 'error'): number;
  _writableState?: { errorEmitted: boolean };
}

function environment(): Record<string, string | undefined> {
  const process: { env: Record<string, string | undefined> } = require('../../node/process');
  return process.env;
}

export function hasColors(stream: OutputStream | undefined): boolean {
  const forced = environment().FORCE_COLOR;
  if (forced !== undefined) return ['', '1', 'true', '2', '3'].includes(forced);
  return Boolean(stream?.isTTY) && (stream?.getColorDepth?.() ?? 4) > 2;
}

const ignore = () => {};

/** A console never fails because its stream does, whether at once or later. */
export function writeQuietly(stream: OutputStream, text: string): void {
  const listensForErrors = () => stream.listenerCount?.('error') !== 0;
  try {
    if (!listensForErrors()) stream.once?.('error', ignore);
    stream.write(text, (error) => {
      if (error && !stream._writableState?.errorEmitted && !listensForErrors()) stream.once?.('error', ignore);
    });
  } catch (error) {
    if (error instanceof Error && /stack overflow|Maximum call stack/.test(error.message)) throw error;
  } finally {
    stream.removeListener?.('error', ignore);
  }
}

export function clearScreen(stream: OutputStream): void {
  if (stream.isTTY && environment().TERM !== 'dumb') stream.write('\x1b[1;1H\x1b[0J');
}

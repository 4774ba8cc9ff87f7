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

const environment = () => binding('loop').node.process().env;

export function hasColors(stream: OutputStream | undefined): boolean {
  const forced = environment().FORCE_COLOR;
  if (forced !== undefined) return ['', '1', 'true', '2', '3'].includes(forced);
  return Boolean(stream?.isTTY) && (stream?.getColorDepth?.() ?? 4) > 2;
}

const ignore = () => {};

export function writeAndIgnoreThrow(
  stream: OutputStream,
  text: string,
  done: (error?: Error | null) => void = ignore,
): void {
  try {
    stream.write(text, done);
  } catch (error) {
    if (error instanceof Error && /stack overflow|Maximum call stack/.test(error.message)) throw error;
  }
}

/** Also keeps an `error` event that nobody listens for from being thrown, now or later. */
export function writeQuietly(stream: OutputStream, text: string): void {
  const absorbError = () => stream.listenerCount?.('error') === 0 && stream.once?.('error', ignore);
  absorbError();
  writeAndIgnoreThrow(stream, text, (error) => error && !stream._writableState?.errorEmitted && absorbError());
  stream.removeListener?.('error', ignore);
}

export function clearScreen(stream: OutputStream): void {
  if (stream.isTTY && environment().TERM !== 'dumb') stream.write('\x1b[1;1H\x1b[0J');
}

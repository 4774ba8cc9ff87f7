/** What the global console does when C cannot. */
import { hasRoom } from '../../base/output';
import { createMethods, type Descriptor } from './methods';
import type { OutputStream } from './streams';

const native = binding('console');
const loop = binding('loop');
const streams = (): typeof import('./streams') => require('./streams');

function streamOf(descriptor: Descriptor): OutputStream {
  const attached = native.streamOf(descriptor) as OutputStream | undefined;
  if (attached) return attached;
  const process = loop.node.process();
  return descriptor === 1 ? process.stdout : process.stderr;
}

const hasColors = (descriptor: Descriptor) =>
  loop.scope === 'node' && native.mayHaveColors(descriptor) && streams().hasColors(streamOf(descriptor));

export function writeFailed(descriptor: Descriptor, errno: number): void {
  loop.host.writeFailed(descriptor, errno);
}

export const methods = createMethods({
  self: native.console,
  groupIndentation: 2,
  write(descriptor, text) {
    if (native.isDirect(descriptor) && hasRoom(descriptor, text)) {
      const errno = loop.write(descriptor, text.toWellFormed());
      if (errno < 0) writeFailed(descriptor, errno);
    } else {
      streams().writeAndIgnoreThrow(streamOf(descriptor), text);
    }
  },
  inspectOptions: (descriptor) => (hasColors(descriptor) ? { colors: true } : undefined),
  clear() {
    if (loop.scope === 'node') streams().clearScreen(streamOf(1));
  },
  indented: native.setIndented,
});

type Extra = 'Console' | '_stdout' | '_stderr';

export function getExtra(name: Extra): unknown {
  if (name !== 'Console') return streamOf(name === '_stdout' ? 1 : 2);
  const { Console }: typeof import('./class') = require('./class');
  return Console;
}

export function setExtra(name: Extra, value: object): void {
  if (name === 'Console') Object.defineProperty(native.console, name, { value, writable: true });
  else native.attach(name === '_stdout' ? 1 : 2, value, null);
}

/** Makes process.stdin, process.stdout and process.stderr, each to suit what its descriptor is. */
import process = require('../process');
import { errnoError } from '../../base/errors';
import type { Readable } from '../stream/readable';

const { nextTick } = binding('loop');
const system = binding('system');

const terminalInput = (): typeof import('./terminal-input') => require('./terminal-input');
const terminalOutput = (): typeof import('./terminal-output') => require('./terminal-output');

export function openOutput(fd: 1 | 2): object {
  const kind = system.descriptorKind(fd);
  const { SyncOutput }: typeof import('./output') = require('./output');
  let stream: InstanceType<typeof SyncOutput>;
  if (kind === 'terminal') {
    const terminal = new (terminalOutput().WriteStream)(fd);
    process.on('SIGWINCH', () => terminal._refreshSize());
    stream = terminal;
  } else {
    stream = new SyncOutput(fd);
  }
  // The descriptor stays open, so the stream can be written again after an error or an end.
  stream._destroy = (error, done) => {
    done(error);
    stream._undestroy();
    attach();
  };
  // The console passes the stream by, except while that would overtake what the stream holds.
  const { write } = stream;
  const holdsNothing = () => stream.writable && !stream.writableCorked && !SyncOutput.isQueued(stream);
  const attach = () => binding('console').attach(fd, stream, holdsNothing() ? write : null);
  for (const name of ['cork', 'uncork', 'end'] as const) {
    const original: AnyFunction = stream[name];
    const value = (...args: unknown[]) => {
      const result = Reflect.apply(original, stream, args);
      attach();
      return result;
    };
    Object.defineProperty(stream, name, { value, writable: true, configurable: true });
  }
  attach();
  return Object.assign(stream, {
    _type: { terminal: 'tty', stream: 'pipe', file: 'fs', closed: 'fs' }[kind],
    _isStdio: true,
  });
}

/** Options for a socket on an inherited descriptor, which reads only when asked to. */
export function inputOptions(descriptor: number) {
  const fd = system.reopen(descriptor);
  if (fd < 0) throw errnoError(fd, 'open');
  return { fd, readable: true, writable: false, manualStart: true };
}

export function openInput(): Readable {
  const kind = system.descriptorKind(0);
  if (kind === 'file') {
    return require<typeof import('../fs')>('../fs').createReadStream('', { fd: 0, autoClose: false });
  }
  if (kind === 'closed') {
    return Object.assign(require<typeof import('../stream')>('../stream').Readable.from([]), { fd: 0 });
  }
  const { Socket, stopReading }: typeof import('../net/socket') = require('../net/socket');
  const stream = kind === 'terminal' ? new (terminalInput().ReadStream)(0) : new Socket(inputOptions(0));
  // Pausing standard input lets the program end, which pausing a socket does not.
  stream.on('pause', () =>
    nextTick(() => {
      if (stream.readableFlowing) return;
      stopReading(stream);
      stream._readableState.reading = false;
    }),
  );
  return Object.assign(stream, { fd: 0 });
}

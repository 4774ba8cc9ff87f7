import EventEmitter = require('../events');
import { describeErrno, errnoError } from '../../base/errors';
import { holdLoop, releaseLoop } from '../../base/handles';
import { validateArray, validateObject, validateOneOf, validateString } from '../../base/validate';
import { watchers } from '../../base/watchers';
import type { Socket } from '../net/socket';
import { signalName, signalNumber } from '../process/signals';
import { type Command, failureToStart, own, PIPE, planStdio, toNative } from './command';

const loop = binding('loop');

const sockets = (): typeof import('../net/socket') => require('../net/socket');

/** These failures to start arrive as an `error` event. Any other is thrown. */
const EMITTED_FAILURES = ['EACCES', 'EAGAIN', 'EMFILE', 'ENFILE', 'ENOENT'];

const lent = new WeakSet<Socket>();

/** A socket that a child has been given is the child's to read, until the program resumes it. */
function lend(entry: unknown): void {
  const socket = entry as Socket;
  if (typeof socket?._handle?.stopReading !== 'function') return;
  lent.add(socket);
  sockets().stopReading(socket.pause());
  socket._readableState.reading = false;
}

export class ChildProcess extends EventEmitter {
  connected = false;
  signalCode: string | null = null;
  exitCode: number | null = null;
  killed = false;
  spawnfile: string | null = null;
  declare spawnargs: string[];
  declare pid: number | undefined;
  declare stdin: Socket | null;
  declare stdout: Socket | null;
  declare stderr: Socket | null;
  declare stdio: (Socket | null)[];

  #isRunning = false;
  /** `close` waits for the exit, for each output, and for the channel. */
  #open = 1;

  constructor() {
    super();
    watchers.publish?.('child_process', { process: this });
  }

  spawn(command: Command): number {
    validateObject(command, 'options');
    const { descriptors, channel } = planStdio(command.stdio);
    const { file, args = [], envPairs = [], serialization } = command;
    validateOneOf(serialization, 'options.serialization', [undefined, 'json', 'advanced']);
    validateArray(envPairs, 'options.envPairs');
    validateString(file, 'options.file');
    validateArray(args, 'options.args');
    const mode = serialization ?? 'json';
    const channelPairs = channel < 0 ? [] : [`NODE_CHANNEL_FD=${channel}`, `NODE_CHANNEL_SERIALIZATION_MODE=${mode}`];
    const complete = own(command, { args, envPairs: [...envPairs, ...channelPairs] });
    this.spawnfile = file;
    this.spawnargs = args;

    watchers.publish?.('tracing:child_process.spawn:start', { process: this, options: command });
    const ends = descriptors.slice();
    const result = binding('children').spawn(...toNative(complete, ends), (status, signal) => {
      this.#exited(signal ? null : status, signal ? signalName(signal) : null);
    });
    if (result > 0) watchers.publish?.('tracing:child_process.spawn:end', { process: this });
    else watchers.publish?.('tracing:child_process.spawn:error', { process: this, error: errnoError(result, 'spawn') });
    const isEmitted = result < 0 && EMITTED_FAILURES.includes(describeErrno(result)[0]);
    if (result > 0) {
      this.pid = result;
      this.#isRunning = true;
      this.ref();
      if (loop.rules.announcesSpawn) loop.nextTick(() => this.emit('spawn'));
    } else if (isEmitted) {
      loop.nextTick(() => this.#exited(result, null, failureToStart(result, 'spawn', complete)));
      if (describeErrno(result)[0].endsWith('FILE')) return result;
    }

    if (Array.isArray(command.stdio)) command.stdio.forEach(lend);
    this.stdio = Array.from(ends, (end, index) => {
      if (descriptors[index] !== PIPE || end < 0) return null;
      if (index !== channel) return this.#openPipe(end, index);
      this.#open++;
      require<typeof import('./channel')>('./channel').openChannel(this, end, mode, () => this.#closeOne());
      return null;
    });
    [this.stdin, this.stdout, this.stderr] = this.stdio;

    if (result < 0 && !isEmitted) {
      for (const stream of this.stdio) stream?.destroy();
      throw errnoError(result, 'spawn');
    }
    return Math.min(result, 0);
  }

  #openPipe(fd: number, index: number): Socket {
    const socket = new (sockets().Socket)({ fd, readable: index > 0, writable: true });
    if (index > 0) {
      this.#open++;
      socket.on('close', () => this.#closeOne());
    }
    return socket;
  }

  #exited(status: number | null, signal: string | null, failure?: Error): void {
    this.unref();
    this.#isRunning = false;
    this.exitCode = status;
    this.signalCode = signal;
    this.stdin?.destroy();
    if (failure) this.emit('error', failure);
    else this.emit('exit', status, signal);
    // Output that nobody reads must still reach its end, or `close` would never come.
    loop.nextTick(() => {
      for (const stream of this.stdio ?? []) if (stream?.readable && !lent.has(stream)) stream.resume();
    });
    this.#closeOne();
  }

  #closeOne(): void {
    if (--this.#open === 0) this.emit('close', this.exitCode, this.signalCode);
  }

  kill(signal: string | number = 'SIGTERM'): boolean {
    const number = signal === 0 ? 0 : signalNumber(signal);
    if (!this.#isRunning) return false;
    const errno = binding('system').kill(this.pid as number, number);
    if (errno === 0) this.killed = true;
    else if (describeErrno(errno)[0] !== 'ESRCH') this.emit('error', errnoError(errno, 'kill'));
    return errno === 0;
  }

  ref(): void {
    if (this.#isRunning) holdLoop(this, 'ProcessWrap');
  }

  unref(): void {
    releaseLoop(this);
  }

  [Symbol.dispose](): void {
    if (!this.killed) this.kill();
  }
}

/** Gathers a child's output for `exec` and `execFile`. */
import { Buffer } from '../buffer';
import { codedError, describeErrno } from '../../base/errors';
import type { ChildProcess } from './child';
import { type Options, outputLimit } from './command';

export type Collected = (error: Error | null, stdout: Buffer | string, stderr: Buffer | string) => void;

const timers = binding('timers');

export function collect(child: ChildProcess, shown: string, options: Options, callback?: Collected): void {
  const { timeout, killSignal } = options;
  const encoding = 'encoding' in options ? options.encoding : 'utf8';
  const maxBuffer = outputLimit(options);
  const textEncoding = Buffer.isEncoding(encoding) ? encoding : undefined;
  let failure: Error | undefined;
  let isFinished = false;
  let wasKilled = false;

  const stopReading = () => {
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  const kill = () => {
    stopReading();
    wasKilled = true;
    child.kill(killSignal ?? undefined);
  };
  const timer = timeout ? timers.setTimeout(kill, timeout) : undefined;

  /** Returns a function that gives all that has come. */
  function gather(name: 'stdout' | 'stderr'): () => Buffer | string {
    const stream = child[name];
    const chunks: (Buffer | string)[] = [];
    let size = 0;
    if (textEncoding) stream?.setEncoding(textEncoding);
    stream?.on('data', (chunk: Buffer | string) => {
      const room = maxBuffer - size;
      size += Buffer.byteLength(chunk, stream.readableEncoding ?? undefined);
      chunks.push(size > maxBuffer ? chunk.slice(0, Math.max(room, 0)) : chunk);
      if (size <= maxBuffer) return;
      failure = codedError(RangeError, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER', `${name} maxBuffer length exceeded`);
      kill();
    });
    return () => (textEncoding || stream?.readableEncoding ? chunks.join('') : Buffer.concat(chunks as Buffer[]));
  }
  const outputs = [gather('stdout'), gather('stderr')];

  function finish(status?: number | null, signal?: string | null): void {
    if (isFinished) return;
    isFinished = true;
    timers.clearTimeout(timer);
    const [stdout, stderr] = outputs.map((output) => output());
    if (!failure && status !== 0) {
      const code = typeof status === 'number' && status < 0 ? describeErrno(status)[0] : status;
      const killed = child.killed || wasKilled;
      failure = Object.assign(new Error(`Command failed: ${shown}\n${stderr}`), { code, killed, signal });
    }
    callback?.(failure ? Object.assign(failure, { cmd: shown }) : null, stdout, stderr);
  }
  child.on('close', finish);
  child.on('error', (error) => {
    failure = error;
    stopReading();
    finish();
  });
}

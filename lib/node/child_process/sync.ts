/** The forms of child_process that wait for the child. */
import { Buffer } from '../buffer';
import process = require('../process');
import { codedError, invalidArgType } from '../../base/errors';
import { signalName, signalNumber } from '../process/signals';
import { type Command, failureToStart, PIPE, planStdio, toNative, outputLimit } from './command';

type Output = Buffer | string | null;

export interface Outcome {
  error?: Error;
  status: number | null;
  signal: string | null;
  output: Output[] | null;
  pid: number;
  stdout: Output | undefined;
  stderr: Output | undefined;
}

export function runToEnd(command: Command): Outcome {
  const { descriptors, channel } = planStdio(command.stdio);
  if (channel >= 0) throw codedError(Error, 'ERR_IPC_SYNC_FORK', 'IPC cannot be used with synchronous forks');
  const encoding = command.encoding === 'buffer' ? undefined : (command.encoding ?? undefined);
  const given = command.input || '';
  const input = typeof given === 'string' ? Buffer.from(given, encoding) : given;
  if (!ArrayBuffer.isView(input)) {
    throw invalidArgType('options.stdio[0]', ['Buffer', 'TypedArray', 'DataView', 'string'], input);
  }
  if (command.input) descriptors[0] = PIPE;

  const [errno, pid, status, signal, ...outputs] = binding('children').run(
    ...toNative(command, descriptors.slice()),
    input,
    command.timeout ?? 0,
    Math.min(outputLimit(command), Number.MAX_SAFE_INTEGER),
    signalNumber(command.killSignal ?? 'SIGTERM'),
  );
  const decode = (bytes: Uint8Array | null, index: number) => {
    if (bytes === null || descriptors[index] !== PIPE) return null;
    const buffer = Buffer.from(bytes.buffer);
    return encoding ? buffer.toString(encoding) : buffer;
  };
  const output = pid === 0 ? null : outputs.map(decode);
  return {
    ...(errno < 0 && { error: failureToStart(errno, 'spawnSync', command) }),
    status: pid === 0 || signal ? null : status,
    signal: signal ? signalName(signal) : null,
    output,
    pid,
    stdout: output?.[1],
    stderr: output?.[2],
  };
}

/** Throws unless the child succeeds. Its standard error is passed on too, unless the caller has a use for it. */
export function runForOutput(command: Command, shown: string): Output | undefined {
  const outcome = runToEnd(command);
  const { error, status, stderr } = outcome;
  if (!command.stdio && stderr?.length) process.stderr.write(stderr);
  if (!error && status === 0) return outcome.stdout;
  throw Object.assign(error ?? new Error(`Command failed: ${shown}${stderr?.length ? `\n${stderr}` : ''}`), outcome);
}

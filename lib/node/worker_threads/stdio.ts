/** The streams that are a worker's `process.stdin`, `stdout` and `stderr`, and its parent's `worker.stdin`. */
import stream = require('../stream');
import type { ToWorker } from './state';

const loop = binding('loop');

type Done = (error?: Error | null) => void;

export function openOutput(descriptor: 1 | 2): object {
  return new stream.Writable({
    write(chunk: Uint8Array, _encoding: string, done: Done) {
      loop.write(descriptor, chunk);
      done();
    },
  });
}

/** It keeps the worker alive from when it is first read until it ends. */
export function openInput(isConnected: boolean): { push(chunk: Uint8Array | null): void } {
  let isHeld = false;
  const input = new stream.Readable({
    read() {
      if (!isConnected) input.push(null);
      if (!isConnected || isHeld) return;
      isHeld = true;
      loop.ref();
      input.once('close', loop.unref);
    },
  });
  return input;
}

export function openSender(send: (message: ToWorker) => void): InstanceType<typeof stream.Writable> {
  return new stream.Writable({
    write(chunk: Uint8Array, _encoding: string, done: Done) {
      send({ stdin: new Uint8Array(chunk) });
      done();
    },
    final(done: Done) {
      send({ stdin: null });
      done();
    },
  });
}

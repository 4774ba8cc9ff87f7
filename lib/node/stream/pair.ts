import { Duplex } from './duplex';
import { Slot } from '../events/listeners';
import type { StreamOptions } from './types';

const { nextTick } = binding('loop');

/** What is written to `from` is read from `to`, and a write is done once `to` wants more. */
function connect(from: Duplex, to: Duplex): void {
  const writing = new Slot();
  to._read = () => writing.release();
  from._write = (chunk, _encoding, done) => {
    if ((chunk as Uint8Array).length === 0) return nextTick(done);
    to.push(chunk);
    writing.held = done;
  };
  from._final = (done) => void to.on('end', done).push(null);
  from._destroy = (error, done) => {
    if (!to.destroyed) nextTick(() => to.destroyed || (error ? to.destroy() : to.push(null)));
    done(error);
  };
}

export function duplexPair(options?: StreamOptions): [Duplex, Duplex] {
  const pair: [Duplex, Duplex] = [new Duplex(options), new Duplex(options)];
  connect(pair[0], pair[1]);
  connect(pair[1], pair[0]);
  return pair;
}

/** `Readable#pipe`: moves chunks to a destination, and pauses while any destination is full. @inert */
import { native, rules, Side } from './base';
import { Listeners } from '../events/listeners';
import type { Readable } from './readable';
import type { Failure, Sink } from './types';

const { nextTick } = binding('loop');

/** An `unpipe` event undoes one pipe, even if the same two streams have several. */
interface Unpiping {
  hasUnpiped: boolean;
}

/** Raises an error that the pipe's own listener would otherwise have swallowed. */
function raiseUnheard(destination: Sink, error: Failure): void {
  if (destination.listenerCount('error') > 0) return;
  const state = destination._writableState || destination._readableState;
  if (state instanceof Side && !state.errorEmitted) native.fail.call(destination, error);
  else if (!(state as Side | undefined)?.destroyed || state?.errorEmitted) destination.emit('error', error);
}

export function pipe(source: Readable, destination: Sink, ends: boolean): void {
  const state = source._readableState;
  const listeners = new Listeners();
  let isConnected = true;
  let hearsDrain = false;
  if (state.pipes.length === 1 && !state.multiAwaitDrain) {
    state.multiAwaitDrain = true;
    state.awaitDrainWriters = new Set(state.awaitDrainWriters && [state.awaitDrainWriters]);
  }
  state.pipes = [...state.pipes, destination];
  const fullOnes = () => (state.multiAwaitDrain ? (state.awaitDrainWriters as Set<Sink>) : undefined);

  const disconnect = () => void source.unpipe(destination);
  const drained = () => {
    if (state.awaitDrainWriters === destination) state.awaitDrainWriters = null;
    fullOnes()?.delete(destination);
    if (state.dataListening && (!state.awaitDrainWriters || fullOnes()?.size === 0)) rules.restartPipes(source);
  };
  const waitForDrain = () => {
    if (isConnected) {
      if (state.pipes.length === 1 && state.pipes[0] === destination) {
        state.multiAwaitDrain = false;
        state.awaitDrainWriters = destination;
      } else if (state.pipes.includes(destination)) {
        fullOnes()?.add(destination);
      }
      source.pause();
    }
    if (!hearsDrain) listeners.add(destination, 'drain', drained);
    hearsDrain = true;
  };
  const failed = (error: Failure) => {
    disconnect();
    destination.removeListener('error', failed);
    raiseUnheard(destination, error);
  };

  const ended = ends && !destination._isStdio ? () => void destination.end() : disconnect;
  if (state.endEmitted) nextTick(ended);
  else listeners.add(source, 'end', ended, 'once');
  listeners.add(destination, 'unpipe', (from: Readable, unpiping?: Unpiping) => {
    if (from !== source || unpiping?.hasUnpiped !== false) return;
    unpiping.hasUnpiped = true;
    isConnected = false;
    listeners.removeAll();
    if (hearsDrain && state.awaitDrainWriters) drained();
  });
  listeners.add(source, 'data', native.newPipeListener.call(source, destination, waitForDrain));
  listeners.add(destination, 'error', failed, 'prependListener');
  listeners.add(destination, 'close', disconnect, 'once');
  listeners.add(destination, 'finish', disconnect, 'once');

  destination.emit('pipe', source);
  if (destination.writableNeedDrain === true && rules.waitsForFullPipe) waitForDrain();
  else if (!state.flowing) source.resume();
}

/** From one destination, or from all. */
export function unpipe(source: Readable, destination?: Sink): void {
  const state = source._readableState;
  const index = state.pipes.indexOf(destination as Sink);
  if (destination && index < 0) return;
  const leaving = destination ? [destination] : state.pipes;
  state.pipes = destination ? state.pipes.toSpliced(index, 1) : [];
  if (state.pipes.length === 0) rules.stopPipes(source);
  for (const each of leaving) each.emit('unpipe', source, { hasUnpiped: false } satisfies Unpiping);
}

/** `Readable#pipe`: moves chunks to a destination, and pauses while any destination is full. */
import { isClassic, native } from './base';
import { fail } from './lifecycle';
import { Listeners } from '../events/listeners';
import type { Readable } from './readable';
import type { Failure, StreamLike } from './types';

const { nextTick } = binding('loop');

/** An `unpipe` event undoes one pipe, even if the same two streams have several. */
interface Unpiping {
  hasUnpiped: boolean;
}

/** Raises an error that the pipe's own listener would otherwise have swallowed. */
function raiseUnheard(destination: StreamLike, error: Failure): void {
  if (destination.listenerCount('error') > 0) return;
  const state = destination._writableState || destination._readableState;
  if (state && !state.errorEmitted) fail(destination, error);
  else destination.emit('error', error);
}

export function pipe(source: Readable, destination: StreamLike, ends: boolean): void {
  const state = source._readableState;
  const listeners = new Listeners();
  let isConnected = true;
  let hearsDrain = false;
  state.pipes = [...state.pipes, destination];
  if (state.pipes.length > 1) state.sharesFlow = true;

  const disconnect = () => void source.unpipe(destination);
  const drained = () => {
    state.awaitDrainWriters?.delete(destination);
    if (state.awaitDrainWriters?.size || !state.dataListening) return;
    if (!isClassic) return void source.resume();
    state.flowing = true;
    native.flow(source, state);
  };
  const waitForDrain = () => {
    if (isConnected) {
      if (state.pipes.includes(destination)) (state.awaitDrainWriters ??= new Set()).add(destination);
      if (state.pipes.length === 1) state.sharesFlow = false;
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
    if (hearsDrain && (state.awaitDrainWriters?.size || state.sharesFlow)) drained();
  });
  listeners.add(source, 'data', native.newPipeListener(state, destination, waitForDrain));
  listeners.add(destination, 'error', failed, destination.prependListener ? 'prependListener' : 'on');
  listeners.add(destination, 'close', disconnect, 'once');
  listeners.add(destination, 'finish', disconnect, 'once');

  destination.emit('pipe', source);
  if (destination.writableNeedDrain === true && !isClassic) waitForDrain();
  else if (!state.flowing) source.resume();
}

/** From one destination, or from all. */
export function unpipe(source: Readable, destination?: StreamLike): void {
  const state = source._readableState;
  const index = state.pipes.indexOf(destination);
  if (destination && index < 0) return;
  const leaving = destination ? [destination] : state.pipes;
  state.pipes = destination ? state.pipes.toSpliced(index, 1) : [];
  if (state.pipes.length === 0 && isClassic) state.flowing = false;
  else if (state.pipes.length === 0) source.pause();
  for (const each of leaving) each.emit('unpipe', source, { hasUnpiped: false } satisfies Unpiping);
}

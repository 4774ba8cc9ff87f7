/**
 * `SHARE_ENV`. Each thread keeps its own `process.env`, broadcasts its changes, and takes in the others' before any use.
 * Of two changes to one name the one with the higher stamp wins, so all threads come to agree.
 */
import type { Environment } from '../process/types';
import { thread } from './state';

const ports = binding('ports');

export interface SharedEnv {
  channel: string;
  port: NativePort;
  time: number;
}

type Stamp = [time: number, thread: number];
type Change = { name: string; value: string | undefined; stamp: Stamp };
type Trap = (values: Environment, ...rest: unknown[]) => unknown;

let shared: SharedEnv | undefined;
const stamps = new Map<string, Stamp>();

const isLater = (a: Stamp, b: Stamp = [0, 0]) => (a[0] - b[0] || a[1] - b[1]) > 0;

/** Call it once this thread's `process.env` has been made. */
export function connect(link: SharedEnv): void {
  shared = link;
  const { envHandler }: typeof import('../process/env') = require('../process/env');
  const own = { ...envHandler } as Record<string, Trap>;

  function catchUp(values: Environment): void {
    for (let next = ports.receive(link.port); next; next = ports.receive(link.port)) {
      const { name, value, stamp } = next.message as Change;
      link.time = Math.max(link.time, stamp[0]);
      if (!isLater(stamp, stamps.get(name))) continue;
      stamps.set(name, stamp);
      if (value === undefined) own.deleteProperty(values, name);
      else own.set(values, name, value);
    }
  }

  function announce(values: Environment, name: string): void {
    const stamp: Stamp = [++link.time, thread.id];
    stamps.set(name, stamp);
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    ports.postMessage.call(link.port, { name, value, stamp } satisfies Change);
  }

  const traps = envHandler as Record<string, Trap>;
  for (const trap of [
    'get',
    'has',
    'ownKeys',
    'getOwnPropertyDescriptor',
    'set',
    'defineProperty',
    'deleteProperty',
  ] as const) {
    traps[trap] = (values, ...rest) => {
      catchUp(values);
      const result = (own[trap] ?? (Reflect[trap] as Trap))(values, ...rest);
      if (trap in own && typeof rest[0] === 'string') announce(values, rest[0]);
      return result;
    };
  }
}

/** A new thread's share. Copy the environment after this, so that it misses no change. */
export function invite(): SharedEnv {
  const channel = shared?.channel ?? `\0environment of thread ${thread.id}`;
  if (!shared) connect({ channel, port: ports.joinBroadcast(channel), time: 0 });
  return { channel, port: ports.joinBroadcast(channel), time: shared?.time ?? 0 };
}

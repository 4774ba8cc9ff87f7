/**
 * Runs the preload's own parts in the simulation, where they hold nothing and write what they see to the journal. So a
 * call gets its name from the same code here and on Node. None of this may start an operation or read the clock.
 */
import { Source } from '../base/lateness';
import { PARTS, textOf } from './parts';

const FILE = 'rondo:repro/preload';
const SAMPLE_BYTES = 12;

interface Tracked {
  id: number;
  steps: [];
}

const journal = binding('journal');
const { stringify } = JSON;
let isInstalled = false;
let onMessage: ((port: object) => void) | undefined;

/** src/api/messaging/port.c calls this ahead of the listeners. */
export const noteMessage = (port: object): void => onMessage?.(port);

/** The first bytes of a chunk, if they are text that will be the same on Node. */
function sampleOf(chunk: Uint8Array): string | undefined {
  const text = String.fromCharCode(...chunk.subarray(0, SAMPLE_BYTES));
  return /^[ -~\r\n]+$/.test(text) && !/\d{4}/.test(text) ? text : undefined;
}

export function install(isChild: boolean): void {
  if (isInstalled) return;
  isInstalled = true;
  const host: typeof import('../node/host') = require('../node/host');
  // A child that was started synchronously has no name.
  if (isChild && binding('system').variable('RONDO_REPRO_THREAD') === undefined) return;
  let count = 0;
  const write = (line: object) => journal.write(stringify(line));
  const nothing = () => undefined;
  const given = {
    __filename: FILE,
    IS_TEST: binding('library').isLoaded('runners/session'),
    require: (id: string) => host.builtin(id.slice('node:'.length)),
    track(what: string, facts: object): Tracked {
      write({ type: 'call', id: ++count, what, ...facts });
      return { id: count, steps: [] };
    },
    record(call: (Tracked & { call?: Tracked; length?: number }) | undefined, does: string, facts: Facts = {}) {
      const { code, syscall, chunk, byte = call?.length, text = chunk ? sampleOf(chunk) : undefined } = facts;
      if (call)
        write({ type: 'event', id: (call.call ?? call).id, does, code, syscall, byte, text, length: chunk?.length });
    },
    gate: (_step: undefined, run: () => void) => run(),
    recordTraffic: () => require<typeof import('./record-sockets')>('./record-sockets').traffic,
    recordMessages(listener: typeof onMessage) {
      onMessage = listener;
    },
    passOn: (pairs: string[]) => pairs,
    stepOf: nothing,
    block: nothing,
    finish: nothing,
  };
  // The simulation has its own stand-in for a mock.
  const lateness = binding('lateness');
  const { choose } = lateness;
  lateness.choose = (title, source) => {
    const call = source === Source.FETCH ? given.track(`answer to ${title}`, { part: 'mocks' }) : undefined;
    const delay = choose(title, source);
    if (delay === 0) given.record(call, 'return');
    return delay;
  };
  const body = `${['calls', ...PARTS.filter((part) => part !== 'mocks')].map(textOf).join('\n')}\nreturn thread;`;
  const watch = journal.runAsLibrary(`'use strict'; (({ ${Object.keys(given)} }) => {${body}})`) as (
    given: object,
  ) => string;
  write({ type: 'thread', name: watch(given) });
}

interface Facts {
  code?: string;
  syscall?: string;
  chunk?: Uint8Array | null;
  byte?: number;
  text?: string;
}

/** Questions between any two threads: `postMessageToThread`, and a parent's about what its worker has used. */
import process = require('../process');
import { codedError } from '../../base/errors';
import { validateNumber } from '../../base/validate';
import { type Letter, links, thread } from './state';

const ports = binding('ports');
const workers = binding('workers');
const { startTimer, clearTimeout } = binding('timers');

function hearMessage({ value, from }: Letter): Outcome {
  try {
    return process.emit('workerMessage', value, from) ? 'DELIVERED' : 'FAILED';
  } catch {
    return 'ERRORED';
  }
}

const ANSWERS = {
  message: hearMessage,
  processor: () => require<typeof import('../process/usage')>('../process/usage').cpuUsage(true, undefined),
  heap: () => require<{ getHeapStatistics(): object }>('../v8').getHeapStatistics(),
};
export type Question = keyof typeof ANSWERS;

const FAULTS = {
  FAILED: 'Cannot find the destination thread or listener',
  ERRORED: 'The destination thread threw an error while processing the message',
  TIMEOUT: 'Sending a message to another thread timed out',
  SAME_THREAD: 'Cannot send a message to the same thread',
};
type Outcome = keyof typeof FAULTS | 'DELIVERED';

const awaited = new Map<number, { to: number; settle(answer: unknown): void }>();
let lastSerial = 0;

function answer({ from, to, serial }: Letter, value: unknown): void {
  pass({ from: to, to: from, serial, value });
}

/** Takes a letter that has reached its thread, or sends it one step further. */
export function pass(letter: Letter): void {
  const { to, question } = letter;
  if (to === thread.id) {
    if (question) answer(letter, ANSWERS[question](letter));
    else awaited.get(letter.serial)?.settle(letter.value);
    return;
  }
  const link = links.get(to === to >>> 0 ? workers.childTowards(to) : 0);
  if (link) ports.postMessage.call(link, letter, letter.transfer);
  else if (question) answer(letter, undefined);
}

/** The answer is undefined if there is no such thread. It comes once that thread is back at its loop. */
export function ask(to: number, question: Question, value?: unknown, transfer?: unknown[], timeout?: number) {
  const serial = ++lastSerial;
  return new Promise((resolve) => {
    const settle = (result: unknown) => {
      awaited.delete(serial);
      clearTimeout(timer);
      resolve(result);
    };
    const timer =
      timeout === undefined || timeout >= 2 ** 31 ? undefined : startTimer(() => settle('TIMEOUT'), timeout).unref();
    awaited.set(serial, { to, settle });
    pass({ from: thread.id, to, serial, question, value, transfer });
  }).finally(() => awaited.delete(serial));
}

/** A worker of this thread's has ended. */
export function giveUpOn(id: number): void {
  for (const { to, settle } of awaited.values()) if (to === id) settle(undefined);
}

export async function postMessageToThread(to: number, value: unknown, transfer?: unknown[] | number, timeout?: number) {
  if (typeof transfer === 'number' && timeout === undefined) [transfer, timeout] = [undefined, transfer];
  if (timeout !== undefined) validateNumber(timeout, 'timeout', 0);
  const outcome = (
    to === thread.id ? 'SAME_THREAD' : ((await ask(to, 'message', value, transfer as unknown[], timeout)) ?? 'FAILED')
  ) as Outcome;
  if (outcome !== 'DELIVERED') throw codedError(Error, `ERR_WORKER_MESSAGING_${outcome}`, FAULTS[outcome]);
}

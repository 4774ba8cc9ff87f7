/** Reads the argument of `postMessage` or `structuredClone` that says what to transfer. */
import { isObject } from '../../base/values';

function typeError(message: string): Error {
  const { codedError }: typeof import('../../base/errors') = require('../../base/errors');
  return codedError(TypeError, 'ERR_INVALID_ARG_TYPE', message);
}

const isIterable = (value: unknown): value is Iterable<unknown> => isObject(value) && Symbol.iterator in value;

const { isLoaded } = binding('library');

/** Whoever clones with it calls `settle`, if there is one, after the clone has succeeded or failed. */
export type TransferList = unknown[] & { settle?: () => void };

export function toArray(list: Iterable<unknown>, mustHoldObjects: boolean): TransferList {
  const entries: TransferList = [...list];
  const index = mustHoldObjects ? entries.findIndex((entry) => !isObject(entry)) : -1;
  if (index >= 0) throw typeError(`Entry ${index} of the transfer list is not an object`);
  if (isLoaded('web/messaging/signals')) require<typeof import('./signals')>('./signals').substitute(entries);
  if (isLoaded('web/streams')) entries.settle = require<typeof import('./streams')>('./streams').substitute(entries);
  return entries;
}

/** What is said of options that are no object, and of a `transfer` that is not iterable. */
const CLONING = [
  "Failed to execute 'structuredClone': Options cannot be converted to a dictionary",
  "Failed to execute 'structuredClone': transfer in Options cannot be converted to sequence.",
];
const POSTING = [
  'Optional transferList argument must be an iterable',
  'Optional options.transfer argument must be an iterable',
];

/** On Node an iterator that cannot be stepped counts as no iterable. */
function open(list: Iterable<unknown>, complaint: string): Iterable<unknown> {
  if (Array.isArray(list)) return list;
  const iterator = list[Symbol.iterator]();
  if (typeof iterator?.next !== 'function') throw typeError(complaint);
  return { [Symbol.iterator]: () => iterator };
}

export function fromOptions(options: unknown, mustHoldObjects = true, complaints = CLONING): TransferList | undefined {
  if (options === null) return undefined;
  if (!isObject(options)) throw typeError(complaints[0]);
  const { transfer } = options as { transfer?: unknown };
  if (transfer === undefined) return undefined;
  if (!isIterable(transfer)) throw typeError(complaints[1]);
  return toArray(open(transfer, complaints[1]), mustHoldObjects);
}

/** Node's ports leave a primitive in the list for the clone to refuse. */
export function fromListOrOptions(argument: unknown): TransferList | undefined {
  const isStrict = binding('loop').rules.followsWebIdl;
  return isIterable(argument) ? toArray(argument, isStrict) : fromOptions(argument, isStrict, POSTING);
}

/** Events on their way from a file's process, as marked lines among whatever else it prints. */
import { show } from '../../base/errors';
import { deserialize } from '../v8/deserializer';
import { serialize } from '../v8/serializer';
import type { TestEvent } from './events';

const text = binding('text');

const MARK = '\0event ';

/** Cloning alone would lose an error's class and its own properties, and would refuse a function. */
type Packed = { value: unknown } | { error: Error; name: string; fields: [string, Packed][] };

function pack(value: unknown, depth = 0): Packed {
  if (Error.isError(value) && depth < 8) {
    const { name, message, stack } = value;
    const fields = Object.entries(value).map(([key, field]): [string, Packed] => [key, pack(field, depth + 1)]);
    const Type = [TypeError, RangeError, SyntaxError, ReferenceError].find((each) => value instanceof each) ?? Error;
    return { error: Object.assign(new Type(message), { stack }), name: `${name}`, fields };
  }
  try {
    serialize(value);
    return { value };
  } catch {
    return { value: show(value) };
  }
}

function unpack(packed: Packed): unknown {
  if ('value' in packed) return packed.value;
  const { error, name, fields } = packed;
  if (error.name !== name) Object.defineProperty(error, 'name', { value: name, writable: true, configurable: true });
  return Object.assign(error, Object.fromEntries(fields.map(([key, field]) => [key, unpack(field)])));
}

export function encodeEvent(event: TestEvent | null): string {
  if (!event) return '';
  const { details, ...data } = event.data;
  const fields = Object.entries(data).map(([key, value]) => [key, pack(value)]);
  const encoded = serialize([event.type, fields, details && { ...details, error: pack(details.error) }]);
  return `${MARK}${text.decode(encoded, 'base64')}\n`;
}

/** A line of standard output is some text, an event, or the one and then the other. */
export function decodeLine(line: string, file: string): TestEvent[] {
  const [message, encoded] = line.split(MARK);
  const events = message ? [{ type: 'test:stdout', data: { file, message } }] : [];
  if (!encoded?.endsWith('\n')) return events as TestEvent[];
  const [type, fields, details] = deserialize(text.encode(encoded, 'base64')) as [
    string,
    [string, Packed][],
    { error: Packed }?,
  ];
  const data = Object.fromEntries(fields.map(([key, value]) => [key, unpack(value)]));
  if (details) {
    const { error: packed, ...rest } = details;
    const error = unpack(packed);
    data.details = error ? { ...rest, error } : rest;
  }
  return [...events, { type, data }] as TestEvent[];
}

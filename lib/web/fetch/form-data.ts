import { type Blob, blobBytes, File } from '../blob';
import { defineInterface, INSPECT } from '../webidl';

type Value = string | File;
type Entry = [name: string, value: Value];

/** A `<form>` lists its entries with a method of this name. */
const FORM_ENTRIES = Symbol.for('rondo.formEntries');

const toText = (value: unknown) => `${value}`.toWellFormed();

function toEntry(method: string, args: unknown[]): Entry {
  if (args.length < 2) throw new TypeError(`FormData.${method}: 2 arguments required, but only ${args.length} present`);
  const [name, value, fileName] = args;
  if (!blobBytes(value)) {
    if (args.length > 2) throw new TypeError(`FormData.${method}: a file name needs a Blob`);
    return [toText(name), toText(value)];
  }
  const file = value instanceof File ? value : undefined;
  if (file && fileName === undefined) return [toText(name), file];
  const options = { type: (value as Blob).type, lastModified: file?.lastModified };
  return [toText(name), new File([value], fileName === undefined ? 'blob' : toText(fileName), options)];
}

/** @global node window worker */
export class FormData {
  #entries: Entry[] = [];

  constructor(
    ...[form, submitter]: [form?: { [FORM_ENTRIES]?(submitter: unknown): Iterable<Entry> }, submitter?: unknown]
  ) {
    if (form === undefined) return;
    if (!form?.[FORM_ENTRIES]) throw new TypeError('FormData: the argument must be a form element');
    for (const [name, value] of form[FORM_ENTRIES](submitter)) this.append(name, value);
  }

  append(...args: [name: string, value: unknown, fileName?: string]): void {
    this.#entries.push(toEntry('append', args));
  }

  set(...args: [name: string, value: unknown, fileName?: string]): void {
    const entry = toEntry('set', args);
    const index = this.#entries.findIndex(([name]) => name === entry[0]);
    this.delete(entry[0]);
    this.#entries.splice(index < 0 ? this.#entries.length : index, 0, entry);
  }

  delete(name: string): void {
    const key = toText(name);
    this.#entries = this.#entries.filter((entry) => entry[0] !== key);
  }

  getAll(name: string): Value[] {
    const key = toText(name);
    return this.#entries.filter((entry) => entry[0] === key).map((entry) => entry[1]);
  }

  get(name: string): Value | null {
    return this.getAll(name)[0] ?? null;
  }

  has(name: string): boolean {
    return this.getAll(name).length > 0;
  }

  /** Sees the changes that are made along the way. */
  *entries(): Generator<Entry> {
    for (let index = 0; index < this.#entries.length; index++) yield [...this.#entries[index]];
  }

  *keys(): Generator<string> {
    for (const [name] of this.entries()) yield name;
  }

  *values(): Generator<Value> {
    for (const [, value] of this.entries()) yield value;
  }

  forEach(visit: (value: Value, name: string, form: this) => void, self?: unknown): void {
    for (const [name, value] of this.entries()) visit.call(self, value, name, this);
  }

  [Symbol.iterator](): Generator<Entry> {
    return this.entries();
  }

  [INSPECT](_depth: number, options: object, inspect: (value: unknown, options: object) => string): string {
    const fields = [...this.keys()].map((name) => [name, this.getAll(name)] as const);
    const shown = Object.fromEntries(fields.map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
    return `FormData ${inspect(shown, options)}`;
  }
}
defineInterface(FormData);

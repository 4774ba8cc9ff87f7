/** https://mimesniff.spec.whatwg.org/#parsing-a-mime-type */
import { codedError } from '../../base/errors';

const NOT_TOKEN = /[^!#$%&'*+.^`|~\w-]|^$/;
const NOT_VALUE = /[^\t -~\x80-\xff]/;
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:[^"\\]|\\.?)*)[^;]*|([^;]*)))?/gs;

const trimEnd = (text: string) => text.replace(/(?<![\t\n\r ])[\t\n\r ]+$/, '');

function invalid(part: string, whole: string, at: number): Error {
  const place = at < 0 ? '' : ` at ${at}`;
  return codedError(
    TypeError,
    'ERR_INVALID_MIME_SYNTAX',
    `The MIME syntax for a ${part} in "${whole}" is invalid${place}`,
  );
}

function checked(value: string, forbidden: RegExp, part: string, whole = value): string {
  const at = value.search(forbidden);
  if (at >= 0) throw invalid(part, whole, value === '' ? -1 : at);
  return value;
}

export class MIMEParams {
  readonly #values = new Map<string, string>();

  get(name: string): string | null {
    return this.#values.get(name) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  set(name: string, value: string): void {
    this.#values.set(
      checked(`${name}`, NOT_TOKEN, 'parameter name'),
      checked(`${value}`, NOT_VALUE, 'parameter value'),
    );
  }

  delete(name: string): void {
    this.#values.delete(name);
  }

  entries(): Iterable<[string, string]> {
    return this.#values.entries();
  }

  keys(): Iterable<string> {
    return this.#values.keys();
  }

  values(): Iterable<string> {
    return this.#values.values();
  }

  [Symbol.iterator](): Iterable<[string, string]> {
    return this.entries();
  }

  toString(): string {
    const quoted = (value: string) => (NOT_TOKEN.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value);
    return [...this.#values].map(([name, value]) => `${name}=${quoted(value)}`).join(';');
  }

  toJSON(): string {
    return this.toString();
  }
}

export class MIMEType {
  #type: string;
  #subtype: string;
  readonly #params = new MIMEParams();

  constructor(input: string) {
    const text = `${input}`;
    const parts = /^[\t\n\r ]*([^/]*)\/([^;]*)(.*)$/s.exec(trimEnd(text));
    if (!parts) throw invalid('type', text, -1);
    this.#type = checked(parts[1], NOT_TOKEN, 'type', text).toLowerCase();
    this.#subtype = checked(trimEnd(parts[2]), NOT_TOKEN, 'subtype', text).toLowerCase();
    for (const [, written, quoted, bare] of parts[3].matchAll(PARAMETER)) {
      const name = written.toLowerCase();
      const value = quoted?.replace(/\\(.)/gs, '$1') ?? (trimEnd(bare ?? '') || undefined);
      if (value === undefined || NOT_TOKEN.test(written) || NOT_VALUE.test(value) || this.#params.has(name)) continue;
      this.#params.set(name, value);
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(value: string) {
    this.#type = checked(`${value}`, NOT_TOKEN, 'type').toLowerCase();
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(value: string) {
    this.#subtype = checked(`${value}`, NOT_TOKEN, 'subtype').toLowerCase();
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  get params(): MIMEParams {
    return this.#params;
  }

  toString(): string {
    const params = `${this.#params}`;
    return params ? `${this.essence};${params}` : this.essence;
  }

  toJSON(): string {
    return this.toString();
  }
}

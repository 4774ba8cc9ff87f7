/** V8's messages for text that is not JSON. The engine has parsed it first, so this only looks for the fault. */

const SPACE = /[ \t\n\r]*/y;
const STRING_BODY = /(?:[^"\\\0-\x1f]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*/y;
const DIGITS = /\d*/y;
const HEX = /[\da-fA-F]*/y;
const CONTEXT = 10;

class Scanner {
  #at = 0;

  constructor(readonly text: string) {}

  /** Returns the character that follows. */
  #skip(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    pattern.test(this.text);
    this.#at = pattern.lastIndex;
    return this.text[this.#at];
  }

  #fail(message: string): never {
    const lines = this.text.slice(0, this.#at).split(/\r\n?|\n/);
    throw `${message} JSON at position ${this.#at} (line ${lines.length} column ${lines[lines.length - 1].length + 1})`;
  }

  #unexpected(): never {
    const { text } = this;
    const at = this.#at;
    if (at >= text.length) throw 'Unexpected end of JSON input';
    if (/[\d-]/.test(text[at])) this.#fail('Unexpected number in');
    if (text[at] === '"') this.#fail('Unexpected string in');
    if (/^(undefined|NaN|Infinity|\[object Object\])$/.test(text)) throw `"${text}" is not valid JSON`;
    const isShort = text.length <= 2 * CONTEXT;
    const start = isShort || at < CONTEXT ? 0 : at - CONTEXT;
    const end = isShort || (at >= CONTEXT && at >= text.length - CONTEXT) ? text.length : at + CONTEXT;
    const quote = `${isShort || at < CONTEXT ? '' : '...'}"${text.slice(start, end)}"${end < text.length ? '...' : ''}`;
    throw `Unexpected token '${text[at]}', ${quote} is not valid JSON`;
  }

  #string(): void {
    this.#at++;
    const stop = this.#skip(STRING_BODY);
    if (stop === undefined) this.#fail('Unterminated string in');
    if (stop !== '"' && stop !== '\\') this.#fail('Bad control character in string literal in');
    const escaped = this.text[++this.#at];
    if (stop === '"') return;
    if (escaped === undefined) this.#unexpected();
    if (escaped !== 'u') this.#fail('Bad escaped character in');
    this.#at++;
    this.#skip(HEX);
    this.#fail('Bad Unicode escape in');
  }

  #digits(message: string): string | undefined {
    const start = this.#at;
    const next = this.#skip(DIGITS);
    return this.#at > start ? next : this.#fail(message);
  }

  #number(): void {
    if (this.text[this.#at] === '-') this.#at++;
    if (/^0\d/.test(this.text.slice(this.#at, this.#at + 2))) {
      this.#at++;
      this.#unexpected();
    }
    let next = this.#digits('No number after minus sign in');
    if (next === '.') {
      this.#at++;
      next = this.#digits('Unterminated fractional number in');
    }
    if (next !== 'e' && next !== 'E') return;
    this.#at += /[+-]/.test(this.text.charAt(this.#at + 1)) ? 2 : 1;
    this.#digits('Exponent part is missing a number in');
  }

  #member(isFirst: boolean): void {
    if (this.#skip(SPACE) !== '"') {
      this.#fail(isFirst ? "Expected property name or '}' in" : 'Expected double-quoted property name in');
    }
    this.#string();
    if (this.#skip(SPACE) !== ':') this.#fail("Expected ':' after property name in");
    this.#at++;
  }

  #list(close: string): void {
    this.#at++;
    for (let isFirst = true; !isFirst || this.#skip(SPACE) !== close; isFirst = false) {
      if (close === '}') this.#member(isFirst);
      this.#value();
      const next = this.#skip(SPACE);
      if (next === close) break;
      const after = close === '}' ? 'property value' : 'array element';
      if (next !== ',') this.#fail(`Expected ',' or '${close}' after ${after} in`);
      this.#at++;
    }
    this.#at++;
  }

  #value(): void {
    const first = this.#skip(SPACE) ?? '';
    if (first === '"') this.#string();
    else if (first === '{' || first === '[') this.#list(first === '{' ? '}' : ']');
    else if (/[\d-]/.test(first)) this.#number();
    else {
      for (const letter of ['true', 'false', 'null'].find((word) => word[0] === first) ?? this.#unexpected()) {
        if (this.text[this.#at] !== letter) this.#unexpected();
        this.#at++;
      }
    }
  }

  /** Throws the message, if there is a fault. */
  scan(): void {
    this.#value();
    if (this.#skip(SPACE) !== undefined) this.#fail('Unexpected non-whitespace character after');
  }
}

/** `error` is what `JSON.parse` has thrown for the text. It stays as it is if it comes from a reviver. */
export function reword(error: Error, text: string): void {
  try {
    new Scanner(text).scan();
  } catch (message) {
    if (typeof message === 'string') error.message = message;
  }
}

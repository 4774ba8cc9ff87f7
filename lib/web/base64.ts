const text = binding('text');

function argumentText(args: unknown[]): string {
  if (args.length > 0) return `${args[0]}`;
  const { missingArgs }: typeof import('../base/errors') = require('../base/errors');
  throw missingArgs('input');
}

function invalidCharacter(message = 'Invalid character'): Error {
  const { DOMException }: typeof import('./dom-exception') = require('./dom-exception');
  return new DOMException(message, 'InvalidCharacterError');
}

/** @global node window worker enumerable */
export function btoa(...args: [data: string]): string {
  const data = argumentText(args);
  if (!text.isLatin1(data)) throw invalidCharacter();
  return text.decode(text.encode(data, 'latin1'), 'base64');
}

// https://infra.spec.whatwg.org/#forgiving-base64-decode
/** @global node window worker enumerable */
export function atob(...args: [data: string]): string {
  const data = argumentText(args);
  const digits = text.countBase64Digits(data);
  if (digits < 0) throw invalidCharacter();
  if (digits % 4 === 1) throw invalidCharacter('The string to be decoded is not correctly encoded.');
  return text.decode(text.encode(data, 'base64'), 'latin1');
}

const SYNTAX = '^$\\.*+?()[]{}|/';
const CONTROLS: Record<string, string> = { '\t': 't', '\n': 'n', '\v': 'v', '\f': 'f', '\r': 'r' };
const NEEDS_ESCAPE = /^[a-zA-Z\d]|[\^$\\.*+?()[\]{}|/,\-=<>#&!%:;@~'`"\s\p{Surrogate}]/gu;

/** https://tc39.es/ecma262/#sec-regexp.escape. The engine's own splits a character that has two units. */
// biome-ignore lint/suspicious/noShadowRestrictedNames: the export has the name of the built-in that it stands for.
export function escape(_self: unknown, text: unknown): string {
  if (typeof text !== 'string') throw new TypeError('input argument must be a string');
  return text.replace(NEEDS_ESCAPE, (character) => {
    if (SYNTAX.includes(character) || character in CONTROLS) return `\\${CONTROLS[character] ?? character}`;
    const code = character.charCodeAt(0);
    return code <= 0xff ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });
}

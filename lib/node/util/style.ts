import { hasColors, type OutputStream } from '../../web/console/streams';
import { invalidArgType, invalidArgValue } from '../../base/errors';
import { colors } from '../../base/inspect/colors';
import { stripEscapes } from '../../base/inspect/width';
import { validateBoolean, validateOneOf, validateString } from '../../base/validate';

export function stripVTControlCharacters(text: string): string {
  validateString(text, 'str');
  return stripEscapes(text);
}

function codesOf(name: string): [on: number | string, off: number] {
  const digits = /^#((?:[\da-f]{3}){1,2})$/i.exec(name)?.[1];
  if (digits) {
    const channels = digits.match(digits.length === 3 ? /./g : /../g) as string[];
    return [`38;2;${channels.map((channel) => Number.parseInt(channel.padEnd(2, channel), 16)).join(';')}`, 39];
  }
  if (typeof name === 'string' && name.startsWith('#'))
    throw invalidArgValue('format', name, 'must be a valid hex color (#RGB or #RRGGBB)');
  if (!colors[name]) validateOneOf(name, 'format', Object.getOwnPropertyNames(colors));
  return colors[name];
}

function isColored(given: OutputStream | undefined): boolean {
  if (given === undefined && !binding('console').mayHaveColors(1)) {
    const { env }: { env: object } = require('../process');
    if (!('FORCE_COLOR' in env)) return false;
  }
  const stream = given === undefined ? require<{ stdout: OutputStream }>('../process').stdout : given;
  if (typeof stream?.write !== 'function' && !('pipe' in Object(stream) || 'getWriter' in Object(stream))) {
    throw invalidArgType('stream', ['ReadableStream', 'WritableStream', 'Stream'], stream);
  }
  return hasColors(stream);
}

export function styleText(
  format: string | string[],
  text: string,
  { validateStream = true, stream }: { validateStream?: boolean; stream?: OutputStream } = {},
): string {
  validateString(text, 'text');
  validateBoolean(validateStream, 'options.validateStream');
  const styles = (Array.isArray(format) ? format : [format]).filter((name) => name !== 'none').map(codesOf);
  if (validateStream && !isColored(stream)) return text;
  let inner = text;
  let [opening, closing] = ['', ''];
  for (const [on, off] of styles) {
    const [start, stop] = [`\x1b[${on}m`, `\x1b[${off}m`];
    // Where a nested style ends, this one goes on. Bold and dim share their end, which must therefore stay.
    inner = inner.replaceAll(stop, (_, at, whole) =>
      at + stop.length === whole.length ? stop : off === 22 ? stop + start : start,
    );
    opening += start;
    closing = stop + closing;
  }
  return opening + inner + closing;
}

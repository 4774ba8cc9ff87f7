/** Turns what a terminal sends into `keypress` events. */
import { StringDecoder } from '../string_decoder';
import type { StreamLike } from '../stream/types';

export interface Key {
  sequence?: string;
  name?: string;
  ctrl?: boolean;
  meta?: boolean;
  shift?: boolean;
  code?: string;
}

const CHARACTERS: Record<string, string> = {
  '\r': 'return',
  '\n': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\x7f': 'backspace',
  '\x1b': 'escape',
  ' ': 'space',
};
const BY_LETTER: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  E: 'clear',
  F: 'end',
  H: 'home',
  P: 'f1',
  Q: 'f2',
  R: 'f3',
  S: 'f4',
  Z: 'tab',
};
const BY_NUMBER: Record<string, string> = {
  1: 'home',
  2: 'insert',
  3: 'delete',
  4: 'end',
  5: 'pageup',
  6: 'pagedown',
  7: 'home',
  8: 'end',
  200: 'paste-start',
  201: 'paste-end',
};
for (const [index, number] of [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].entries())
  BY_NUMBER[number] = `f${index + 1}`;

/** The Linux console's, PuTTY's and rxvt's own codes. */
const BY_CODE: Record<string, string> = { '[[5~': 'pageup', '[[6~': 'pagedown' };
for (const [index, letter] of [...'ABCDE'].entries()) BY_CODE[`[[${letter}`] = `f${index + 1}`;

/** An escape sequence, or else one character with any escapes before it. */
const KEY = /\x1b\x1b?(O|\[\[?)(\d{0,3})(?:;(\d?))?(.)|\x1b{0,2}.|\x1b{1,2}/suy;
const UNFINISHED = /\x1b\x1b?(?:O\d?|\[\[?\d{0,3}(?:;\d?)?)?$/y;

const kListening = Symbol('kListening');

function describe([sequence, opener, number, modifiers, last]: RegExpExecArray): Key {
  if (opener) {
    const isNumbered = '~^$'.includes(last);
    const hasModifiers = isNumbered || number.length <= 1;
    const bits = hasModifiers ? Number(modifiers || (isNumbered ? 1 : number || 1)) - 1 : 0;
    const code = opener + (isNumbered || !hasModifiers ? number : '') + last;
    // rxvt tells of Shift and Ctrl by the last character.
    const isSmall = 'abcde'.includes(last);
    const known = isNumbered ? BY_NUMBER[number] : BY_LETTER[isSmall ? last.toUpperCase() : last];
    const name = BY_CODE[code] ?? (hasModifiers && opener !== '[[' ? known : undefined) ?? 'undefined';
    const ctrl = !!(bits & 4) || (known !== undefined && (last === '^' || (isSmall && opener === 'O')));
    const shift =
      !!(bits & 1) || (known !== undefined && (last === '$' || last === 'Z' || (isSmall && opener === '[')));
    return { sequence, name, ctrl, meta: !!(bits & 10), shift, code };
  }
  const character = sequence.replace(/^\x1b+(?=.)/s, '');
  const isControl = !CHARACTERS[character] && character <= '\x1a';
  const plain = /^[a-z\d]$/i.test(character) ? character.toLowerCase() : CHARACTERS[character];
  const name = isControl ? String.fromCharCode(character.charCodeAt(0) + 0x60) : plain;
  return { sequence, name, ctrl: isControl, meta: sequence.startsWith('\x1b'), shift: /^[A-Z]$/.test(character) };
}

/** Starts reading the stream only once something listens for `keypress`. */
export function emitKeypressEvents(
  stream: StreamLike & { [kListening]?: boolean },
  owner: { escapeCodeTimeout?: number; isCompletionEnabled?: boolean } = {},
): void {
  if (stream[kListening]) return;
  stream[kListening] = true;
  const decoder = new StringDecoder('utf8');
  let held = '';
  let timer: Timeout | undefined;

  const emitKeys = (text: string, isAll: boolean) => {
    held = '';
    for (let at = 0; at < text.length; ) {
      UNFINISHED.lastIndex = KEY.lastIndex = at;
      if (!isAll && UNFINISHED.test(text)) {
        // Only time tells the Escape key from the start of a sequence.
        held = text.slice(at);
        timer = binding('timers').startTimer(() => emitKeys(held, true), owner.escapeCodeTimeout ?? 500);
        return;
      }
      const match = KEY.exec(text) as RegExpExecArray;
      at += match[0].length;
      owner.isCompletionEnabled = at === text.length;
      stream.emit('keypress', match[0].startsWith('\x1b') ? undefined : match[0], describe(match));
    }
  };
  const receive = (chunk: Uint8Array | string) => {
    timer?.close();
    if (stream.listenerCount('keypress') > 0) return emitKeys(held + decoder.write(chunk), false);
    stream.removeListener('data', receive).on('newListener', start);
  };
  const start = (type: string) => {
    if (type === 'keypress') stream.on('data', receive).removeListener('newListener', start);
  };
  if (stream.listenerCount('keypress') > 0) stream.on('data', receive);
  else stream.on('newListener', start);
}

/** A US keyboard. */

export interface Key {
  key: string;
  code: string;
  keyCode: number;
}

/** The keys that are no letter or digit: their characters, their `code` and their `keyCode`. */
const KEYS: [characters: string, code: string, keyCode: number][] = [
  ['\n\r', 'Enter', 13],
  [' ', 'Space', 32],
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
];

function placeOf(character: string): Omit<Key, 'key'> | undefined {
  const digit = Math.max('0123456789'.indexOf(character), ')!@#$%^&*('.indexOf(character));
  if (digit >= 0) return { code: `Digit${digit}`, keyCode: 48 + digit };
  if (/^[a-z]$/i.test(character))
    return { code: `Key${character.toUpperCase()}`, keyCode: character.toUpperCase().charCodeAt(0) };
  const found = KEYS.find(([characters]) => characters.includes(character));
  return found && { code: found[1], keyCode: found[2] };
}

export function keyFor(character: string): Key | undefined {
  const place = placeOf(character);
  return place && { ...place, key: place.code === 'Enter' ? 'Enter' : character };
}

/** The `keyCode` of each key that has a name in place of a character. */
const NAMED: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

export type Modifier = Key & { flag: 'shiftKey' | 'ctrlKey' | 'altKey' | 'metaKey' };

const MODIFIERS: Modifier[] = [
  { key: 'Shift', code: 'ShiftLeft', keyCode: 16, flag: 'shiftKey' },
  { key: 'Control', code: 'ControlLeft', keyCode: 17, flag: 'ctrlKey' },
  { key: 'Alt', code: 'AltLeft', keyCode: 18, flag: 'altKey' },
  { key: 'Meta', code: 'MetaLeft', keyCode: 91, flag: 'metaKey' },
];

/** Reads the value of `--press`, such as `Control+Shift+k`. */
export function parseChord(chord: string): { modifiers: Modifier[]; key: Key } {
  const names = chord.split(/\+(?!$)/);
  const name = names.pop() as string;
  const modifiers = names.map((each) => MODIFIERS.find(({ key }) => key === each));
  const key = Object.hasOwn(NAMED, name)
    ? { key: name, code: name, keyCode: NAMED[name] }
    : name === 'Space' || name.length === 1
      ? keyFor(name === 'Space' ? ' ' : name)
      : undefined;
  if (key && modifiers.every((each) => each !== undefined)) return { modifiers, key };
  const known = Object.keys(NAMED).filter((each) => !/^F\d/.test(each));
  throw new Error(
    `'${chord}' is no key. Name a character, Space, ${known.join(', ')} or F1 to F12, after any of Shift+, Control+, Alt+ and Meta+`,
  );
}

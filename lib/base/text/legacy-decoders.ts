/** Decoders for the legacy encodings, on ICU's tables. */
import type { LegacyEncoding } from './labels';

const icu = binding('icu');

/** Undefined if the bytes are ill-formed and that is fatal. It holds an unfinished character until the next call. */
export type LegacyDecoder = (bytes: Uint8Array, isLast: boolean) => string | undefined;

const REPLACEMENT = 0xfffd;

/** Where the Encoding Standard's table differs from ICU's: a byte and the characters from there on. */
const CORRECTIONS: Record<string, [first: number, characters: string][] | undefined> = {
  'iso-8859-16': [
    [0xa1, 'ĄąŁ€„Š§š©Ș«Ź\xadźŻ°±ČłŽ”¶·žčș»ŒœŸżÀÁÂĂÄĆÆÇÈÉÊËÌÍÎÏĐŃÒÓÔŐÖŚŰÙÚÛÜĘȚßàáâăäćæçèéêëìíîïđńòóôőöśűùúûüęțÿ'],
  ],
  'koi8-u': [
    [0xae, 'ў'],
    [0xbe, 'Ў'],
  ],
  'windows-874': [0xdb, 0xfc].map((first) => [first, '\ufffd'.repeat(4)]),
  'windows-1253': [[0xaa, '\ufffd']],
  'windows-1255': [[0xca, '\u05ba']],
  'x-user-defined': [[0x80, String.fromCharCode(...Array.from({ length: 128 }, (_, at) => 0xf780 + at))]],
};

/** Browsers have the supersets that the standard means by these names. Node has what ICU means by them. */
const SUPERSETS: Record<string, string | undefined> = { big5: 'big5-hkscs', 'euc-kr': 'windows-949' };

const tables = new Map<string, Uint16Array>();

function makeTable({ name, charset }: LegacyEncoding): Uint16Array {
  const upperHalf = Uint8Array.from({ length: 128 }, (_, at) => 128 + at);
  const characters = icu.decode(icu.openDecoder(charset, false), upperHalf, true) as string;
  const table = Uint16Array.from({ length: 256 }, (_, byte) => (byte < 128 ? byte : characters.charCodeAt(byte - 128)));
  for (const [first, corrected] of CORRECTIONS[name] ?? [])
    table.set(
      Array.from(corrected, (character) => character.charCodeAt(0)),
      first,
    );
  tables.set(name, table);
  return table;
}

export function openLegacyDecoder(encoding: LegacyEncoding, isFatal: boolean): LegacyDecoder {
  if (!encoding.isSingleByte) {
    const decoder = icu.openDecoder(
      (binding('loop').rules.followsWebIdl && SUPERSETS[encoding.name]) || encoding.charset,
      isFatal,
    );
    return (bytes, isLast) => icu.decode(decoder, bytes, isLast);
  }
  return (bytes) => {
    if (binding('text').isAscii(bytes) || bytes.length === 0) return binding('text').decode(bytes);
    const table = tables.get(encoding.name) ?? makeTable(encoding);
    const units = new Uint16Array(bytes.length);
    for (let at = 0; at < bytes.length; at++) units[at] = table[bytes[at]];
    return isFatal && units.includes(REPLACEMENT) ? undefined : binding('text').decode(units, 'utf16le');
  };
}

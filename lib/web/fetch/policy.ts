/** What a request's settings forbid, and the headers that they imply. https://fetch.spec.whatwg.org/#main-fetch */
import { valueIn } from './fields';
import type { Field, Question } from './types';

/** https://fetch.spec.whatwg.org/#bad-port */
const BAD_PORTS = new Set([
  1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102, 103, 104, 109, 110,
  111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465, 512, 513, 514, 515, 526, 530, 531, 532,
  540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993, 995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061,
  6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080,
]);

const CONDITIONAL = new Set(['if-modified-since', 'if-none-match', 'if-unmodified-since', 'if-match', 'if-range']);
const isConditional = (field: Field) => CONDITIONAL.has(field[0].toLowerCase());

/** Why a request may not go out over HTTP. `isForeign` says that it has left the origin that it belongs to. */
export function objection({ mode, redirect, isForeign }: Partial<Question>, port: string): Error | undefined {
  if (BAD_PORTS.has(Number(port))) return new Error('bad port');
  if (isForeign && mode === 'same-origin') return new Error('request mode cannot be "same-origin"');
  if (isForeign && mode === 'no-cors' && (redirect ?? 'follow') !== 'follow')
    return new Error('redirect mode cannot be "follow" for "no-cors" request');
  return undefined;
}

/** There is no cache here, but those on the way must hear of the request's wishes. */
export function cacheFields({ cache = 'default', headers }: Question): Field[] {
  if (cache === 'default' && !headers.some(isConditional)) return [];
  if (cache === 'force-cache' || cache === 'only-if-cached') return [];
  const wanted: Field[] =
    cache === 'no-cache'
      ? [['cache-control', 'max-age=0']]
      : [
          ['pragma', 'no-cache'],
          ['cache-control', 'no-cache'],
        ];
  const given = headers.map(([name, value]): Field => [name.toLowerCase(), value]);
  return wanted.filter(([name]) => valueIn(given, name) === null);
}

export function refererFields({ referrerPolicy = '', url }: Question, referrer: string | undefined): Field[] {
  const value =
    referrer && require<typeof import('./referrer')>('./referrer').refererFor(referrer, referrerPolicy, url);
  return value ? [['referer', value]] : [];
}

/** The opening handshake: https://www.rfc-editor.org/rfc/rfc6455#section-4.1 */
import { digest } from '../crypto/digests';
import { valueIn } from '../fetch/fields';
import type { Dispatcher, Exchange, Field } from '../fetch/types';
import { URL } from '../url';
import { domException } from '../webidl';
import type { Upgrade, Upgraded } from './types';

const text = binding('text');
const isNode = binding('loop').scope === 'node';

const ACCEPT_SUFFIX = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

interface Options {
  protocols: string[];
  headers: Field[];
  dispatcher?: Dispatcher;
}

const isObject = (value: unknown): value is object => Object(value) === value;
const isList = (value: unknown): value is Iterable<unknown> => isObject(value) && Symbol.iterator in value;

export function addressOf(given: string): URL {
  const url = URL.parse(given, isNode ? undefined : require<typeof import('../url/site')>('../url/site').baseUrl());
  if (!url) throw domException('TypeError: Invalid URL', 'SyntaxError');
  url.protocol = url.protocol.replace(/^http(?=s?:)/, 'ws');
  if (!/^wss?:$/.test(url.protocol)) throw domException('expected a ws: or wss: url', 'SyntaxError');
  if (url.href.includes('#')) throw domException('hash', 'SyntaxError');
  return url;
}

/** In place of the protocols, Node takes an object that has them. */
export function optionsOf(given: unknown): Options {
  const init: { protocols?: unknown; headers?: unknown; dispatcher?: Dispatcher } =
    isNode && isObject(given) && !isList(given) ? given : { protocols: given };
  const { protocols: named = [], headers, dispatcher } = init;
  const protocols = Array.from(isList(named) ? named : [named], (name) => `${name}`);
  const distinct = new Set(protocols.map((name) => name.toLowerCase()));
  if (distinct.size < protocols.length || !protocols.every((name) => TOKEN.test(name)))
    throw domException('Invalid Sec-WebSocket-Protocol value', 'SyntaxError');
  if (headers == null) return { protocols, headers: [], dispatcher };
  const { Headers }: typeof import('../fetch/headers') = require('../fetch/headers');
  return { protocols, headers: [...(new Headers(headers as never) as unknown as Iterable<Field>)], dispatcher };
}

function isAccepted(headers: Field[], key: string, protocols: string[]): boolean {
  const protocol = valueIn(headers, 'sec-websocket-protocol');
  const proof = text.decode(digest('sha1', undefined, text.encode(key + ACCEPT_SUFFIX)), 'base64');
  return (
    valueIn(headers, 'upgrade')?.toLowerCase() === 'websocket' &&
    valueIn(headers, 'connection')?.toLowerCase() === 'upgrade' &&
    valueIn(headers, 'sec-websocket-accept') === proof &&
    valueIn(headers, 'sec-websocket-extensions') === null &&
    (protocol === null ? protocols.length === 0 : protocols.includes(protocol))
  );
}

/** There is no result unless the server has accepted the handshake as it should. */
export function shakeHands(
  upgrade: Upgrade,
  address: URL,
  options: Options,
  done: (result?: Upgraded) => void,
): Exchange {
  const { protocols, dispatcher } = options;
  const nonce = new Uint8Array(16);
  binding('loop').fillRandom(nonce);
  const key = text.decode(nonce, 'base64');
  const headers: Field[] = [...options.headers, ['sec-websocket-key', key], ['sec-websocket-version', '13']];
  if (protocols.length > 0) headers.push(['sec-websocket-protocol', protocols.join(', ')]);
  return upgrade({ url: new URL(address.href.replace('ws', 'http')), headers, dispatcher }, (result) => {
    if (!result || isAccepted(result.headers, key, protocols)) return done(result);
    result.connection.destroy();
    done();
  });
}

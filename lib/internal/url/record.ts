/** https://url.spec.whatwg.org/#concept-url. Every part is kept as it is written out. */
export interface UrlRecord {
  /** Without its colon. */
  scheme: string;
  username: string;
  password: string;
  host: string | null;
  port: string;
  path: string;
  hasOpaquePath: boolean;
  query: string | null;
  fragment: string | null;
}

/** The special schemes. */
export const DEFAULT_PORTS = {
  __proto__: null,
  http: '80',
  https: '443',
  ws: '80',
  wss: '443',
  ftp: '21',
  file: '',
} as unknown as Record<string, string | undefined>;

export const hostAndPort = ({ host, port }: UrlRecord) => (port === '' ? (host ?? '') : `${host}:${port}`);

export function serialize(url: UrlRecord): string {
  const { username, password, path, query, fragment } = url;
  let text = `${url.scheme}:`;
  if (url.host !== null) {
    const credentials = password ? `${username}:${password}@` : username && `${username}@`;
    text += `//${credentials}${hostAndPort(url)}`;
  } else if (path.startsWith('//')) {
    text += '/.';
  }
  return `${text}${path}${query === null ? '' : `?${query}`}${fragment === null ? '' : `#${fragment}`}`;
}

// What follows the host of a URL that needs no change: no segment starts with a dot, and nothing needs an escape.
const PLAIN_TAIL = /^((?:\/(?!\.|%2[eE])[!$-.0-;=@-[\]_a-z~]*)+)(?:\?([!$-&(-;=?-~]*))?(?:#([!#-;=?-_a-~]*))?$/;
const PLAIN_HEAD =
  /^(?:(https?|wss?):\/\/((?:[a-z\d-]+\.)*[a-z][a-z\d-]*|127\.0\.0\.1)(?::([1-9]\d{0,4}))?|file:\/\/)(?=\/|$)/;

function withPlainTail(tail: string, scheme: string, host: string, port: string): UrlRecord | undefined {
  const parts = PLAIN_TAIL.exec(tail);
  if (!parts) return undefined;
  const { 1: path, 2: query = null, 3: fragment = null } = parts;
  return { scheme, username: '', password: '', host, port, path, hasOpaquePath: false, query, fragment };
}

/** Most URLs are already in their normal form, and need only be cut up. */
function parsePlain(input: string, base: UrlRecord | undefined): UrlRecord | undefined {
  if (input[0] === '/') {
    const isWeb = base && DEFAULT_PORTS[base.scheme] && !base.username && !base.password;
    return isWeb && input[1] !== '/' ? withPlainTail(input, base.scheme, base.host as string, base.port) : undefined;
  }
  const head = PLAIN_HEAD.exec(input);
  if (!head) return undefined;
  const { 1: scheme = 'file', 2: host = '', 3: port = '' } = head;
  if (+port > 65535) return undefined;
  return withPlainTail(input.slice(head[0].length) || '/', scheme, host, port === DEFAULT_PORTS[scheme] ? '' : port);
}

/** Undefined if it is no URL. */
export function parseUrl(input: string, base?: UrlRecord): UrlRecord | undefined {
  const plain = parsePlain(input, base);
  if (plain) return plain;
  const { parseAny }: typeof import('./parser') = require('./parser');
  return parseAny(input, base);
}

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

const { cutPlain } = binding('url');

/** Undefined if it is no URL. Most are already in their normal form, and need only be cut up. */
export function parseUrl(input: string, base?: UrlRecord): UrlRecord | undefined {
  const parts = cutPlain(input);
  if (parts && (parts[0] || (base && DEFAULT_PORTS[base.scheme] && !base.username && !base.password))) {
    const scheme = parts[0] ?? (base as UrlRecord).scheme;
    const port = parts[2] ?? (base as UrlRecord).port;
    return {
      scheme,
      username: '',
      password: '',
      host: parts[1] ?? (base as UrlRecord).host,
      port: port === DEFAULT_PORTS[scheme] ? '' : port,
      path: parts[3],
      hasOpaquePath: false,
      query: parts[4],
      fragment: parts[5],
    };
  }
  const { parseAny }: typeof import('./parser') = require('./parser');
  return parseAny(input, base);
}

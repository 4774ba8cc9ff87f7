/** `https.Agent`. */
import { callable } from '../stream/base';
import { Agent, type AgentOptions } from '../http/agent';
import type { HttpSocket } from '../http/incoming';
import type { RequestOptions } from '../http/request';
import { refuseAbsent, SETTINGS } from '../tls/context';
import { connect, type TlsOptions } from '../tls/tls-socket';

/** What Node makes a name of, in its order. */
const NAMED = [
  ...['ca', 'cert', 'clientCertEngine', 'ciphers', 'key', 'pfx', 'rejectUnauthorized', 'servername', 'minVersion'],
  ...['maxVersion', 'secureProtocol', 'crl', 'honorCipherOrder', 'ecdhCurve', 'dhparam', 'secureOptions'],
  ...['sessionIdContext', 'sigalgs', 'privateKeyIdentifier', 'privateKeyEngine'],
];
/** A connection is only reused by a request that would have made it, and judged it, in the same way. */
const OTHERS = [...SETTINGS.filter((name) => !NAMED.includes(name)), 'minDHSize', 'ALPNProtocols'];

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

function identityOf(value: object | undefined): number {
  if (value && !identities.has(value)) identities.set(value, ++lastIdentity);
  return value ? (identities.get(value) as number) : 0;
}

function textOf(value: unknown): string {
  if (ArrayBuffer.isView(value)) return binding('text').decode(value, 'latin1');
  return typeof value === 'object' && value !== null ? Object.values(value).map(textOf).join() : `${value ?? ''}`;
}

class HttpsAgentMembers extends Agent {
  constructor(options?: AgentOptions) {
    super(options);
  }

  override createConnection(...args: unknown[]): HttpSocket {
    const [port, host] = args;
    return connect({
      ...(args.find((arg) => typeof arg === 'object') as TlsOptions),
      ...(typeof port === 'number' && { port }),
      ...(typeof host === 'string' && { host }),
    });
  }

  override getName(options: RequestOptions & TlsOptions = {}): string {
    // Otherwise an idle connection would do for a request with such an option.
    refuseAbsent(options);
    const { host, servername, secureContext, checkServerIdentity } = options;
    const given: Record<string, unknown> = { ...options, servername: servername === host ? '' : servername };
    const parts = [super.getName(options), ...NAMED.map((name) => textOf(given[name]))];
    const others = [
      ...OTHERS.map((name) => textOf(given[name])),
      identityOf(secureContext),
      identityOf(checkServerIdentity),
    ];
    return (others.some(Boolean) ? [...parts, ...others] : parts).join(':');
  }
}

export const HttpsAgent = callable(function create(this: Agent, options?: AgentOptions): unknown {
  if (!(this instanceof create)) return Reflect.construct(create, [options]);
  Agent.call(this, { ...options, defaultPort: options?.defaultPort ?? 443, protocol: options?.protocol ?? 'https:' });
}, HttpsAgentMembers);
Object.defineProperty(HttpsAgent, 'name', { value: 'Agent' });

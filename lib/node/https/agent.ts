/** `https.Agent`. */
import { callable } from '../stream/base';
import { Agent, type AgentOptions } from '../http/agent';
import type { HttpSocket } from '../http/incoming';
import type { RequestOptions } from '../http/request';
import { refuseAbsent, SETTINGS } from '../tls/context';
import { connect, type TlsOptions } from '../tls/tls-socket';

/** A connection is only reused by a request that would have made it, and judged it, in the same way. */
const DISTINGUISHING = [...SETTINGS, 'servername', 'rejectUnauthorized', 'minDHSize', 'ALPNProtocols'] as const;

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
    return connect(...args.filter((arg) => typeof arg !== 'function'));
  }

  override getName(options: RequestOptions & TlsOptions = {}): string {
    // Otherwise an idle connection would do for a request with such an option.
    refuseAbsent(options);
    const settings = DISTINGUISHING.map((name) => textOf(options[name]));
    return [
      super.getName(options),
      ...settings,
      identityOf(options.secureContext),
      identityOf(options.checkServerIdentity),
    ].join(':');
  }
}

export const HttpsAgent = callable(function create(this: Agent, options?: AgentOptions): unknown {
  if (!(this instanceof create)) return Reflect.construct(create, [options]);
  Agent.call(this, { ...options, defaultPort: options?.defaultPort ?? 443, protocol: options?.protocol ?? 'https:' });
}, HttpsAgentMembers);
Object.defineProperty(HttpsAgent, 'name', { value: 'Agent' });

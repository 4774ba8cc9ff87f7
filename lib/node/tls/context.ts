/** Keys, trust, and what a connection may agree on. OpenSSL is loaded only when one of these is made. */
import { codedError, invalidArgType, invalidArgValue, unsupported } from '../../base/errors';
import { validateInteger, validateString } from '../../base/validate';
import { TLS_CONSTANTS } from './constants';
import { defaults } from './defaults';

type Pem = string | ArrayBufferView;

export interface ContextOptions {
  ca?: Pem | Pem[];
  crl?: Pem | Pem[];
  cert?: Pem | Pem[];
  key?: Pem | (Pem | { pem: Pem; passphrase?: string })[];
  passphrase?: string;
  allowPartialTrustChain?: boolean;
  ciphers?: string;
  honorCipherOrder?: boolean;
  ecdhCurve?: string;
  dhparam?: Pem;
  sigalgs?: string;
  minVersion?: string;
  maxVersion?: string;
  secureProtocol?: string;
  secureOptions?: number;
  secureContext?: SecureContext;
}

/** The options that make one context differ from another. */
export const SETTINGS = [
  ...(['ca', 'crl', 'cert', 'key', 'allowPartialTrustChain', 'ciphers', 'honorCipherOrder', 'ecdhCurve'] as const),
  ...(['dhparam', 'sigalgs', 'minVersion', 'maxVersion', 'secureProtocol', 'secureOptions'] as const),
];

const ABSENT = [
  ...['pfx', 'SNICallback', 'ALPNCallback', 'pskCallback', 'privateKeyEngine', 'privateKeyIdentifier'],
  ...['clientCertEngine', 'requestOCSP', 'certificateCompression', 'enableTrace', 'session'],
];

const { TLS1_3_VERSION, SSL_OP_CIPHER_SERVER_PREFERENCE } = TLS_CONSTANTS;
const VERSIONS = new Map([
  ['TLSv1', TLS_CONSTANTS.TLS1_VERSION],
  ['TLSv1.1', TLS_CONSTANTS.TLS1_1_VERSION],
  ['TLSv1.2', TLS_CONSTANTS.TLS1_2_VERSION],
  ['TLSv1.3', TLS1_3_VERSION],
]);

export function refuseAbsent(options: object): void {
  const absent = ABSENT.find((name) => [(options as Record<string, unknown>)[name]].flat().some(Boolean));
  if (absent) throw unsupported(`The TLS option ${absent}`);
}

function versionOf(name: string, side: string): number {
  const version = VERSIONS.get(name);
  if (version) return version;
  const message = `${JSON.stringify(name)} is not a valid ${side} TLS protocol version`;
  throw codedError(TypeError, 'ERR_TLS_INVALID_PROTOCOL_VERSION', message);
}

function versionsOf({ minVersion, maxVersion, secureProtocol }: ContextOptions): [oldest: number, newest: number] {
  const oldest = versionOf(minVersion ?? defaults.DEFAULT_MIN_VERSION, 'minimum');
  const newest = versionOf(maxVersion ?? defaults.DEFAULT_MAX_VERSION, 'maximum');
  if (!secureProtocol) return [oldest, newest];
  if (minVersion ?? maxVersion) {
    const message = `TLS protocol version "${minVersion ?? maxVersion}" conflicts with secureProtocol "${secureProtocol}"`;
    throw codedError(TypeError, 'ERR_TLS_PROTOCOL_VERSION_CONFLICT', message);
  }
  const family = /^(\w+?)(?:_client|_server)?_method$/.exec(secureProtocol)?.[1] ?? '';
  if (family === 'TLS') return [0, TLS1_3_VERSION];
  if (family === 'SSLv23') return [oldest, TLS_CONSTANTS.TLS1_2_VERSION];
  const only = VERSIONS.get(family.replace('_', '.'));
  if (only && only !== TLS1_3_VERSION) return [only, only];
  const message = /^SSLv[23]$/.test(family) ? `${family} methods disabled` : `Unknown method: ${secureProtocol}`;
  throw codedError(TypeError, 'ERR_TLS_INVALID_PROTOCOL_METHOD', message);
}

function checkedPem(pem: unknown, name: string): Pem {
  if (typeof pem === 'string' || ArrayBuffer.isView(pem)) return pem;
  throw invalidArgType(`options.${name}`, ['string', 'Buffer', 'TypedArray', 'DataView'], pem);
}

const pemsIn = (given: unknown, name: string) => (given ? [given].flat().map((pem) => checkedPem(pem, name)) : []);

/** OpenSSL keeps the suites of TLS 1.3 in a list of their own. */
function splitCiphers(ciphers: unknown): [older: string, suites: string] {
  if (ciphers !== undefined && ciphers !== null) validateString(ciphers, 'options.ciphers');
  const names = (ciphers || defaults.DEFAULT_CIPHERS).split(':').filter(Boolean);
  if (names.length === 0) throw invalidArgValue('options.ciphers', ciphers);
  const isSuite = (name: string) => /^!?TLS_/.test(name);
  return [names.filter((name) => !isSuite(name)).join(':'), names.filter(isSuite).join(':')];
}

function restrict(options: ContextOptions): TlsContext {
  const { ecdhCurve = defaults.DEFAULT_ECDH_CURVE || 'auto', sigalgs, dhparam, secureOptions } = options;
  const [oldest, newest] = versionsOf(options);
  const [older, suites] = splitCiphers(options.ciphers);
  const context = binding('tls').createContext(!older && newest === TLS1_3_VERSION ? TLS1_3_VERSION : oldest, newest);
  if (secureOptions) validateInteger(secureOptions, 'secureOptions');
  context.addOptions(secureOptions || 0);
  if (options.honorCipherOrder) context.addOptions(SSL_OP_CIPHER_SERVER_PREFERENCE);
  if (suites) context.setSuites(suites);
  context.setCiphers(older);
  validateString(ecdhCurve, 'options.ecdhCurve');
  if (ecdhCurve !== 'auto') context.setGroups(ecdhCurve);
  if (sigalgs !== undefined && sigalgs !== null) {
    validateString(sigalgs, 'options.sigalgs');
    if (sigalgs === '') throw invalidArgValue('options.sigalgs', sigalgs);
    context.setSignatures(sigalgs);
  }
  if (dhparam === 'auto') context.chooseDhParameters();
  else if (dhparam) context.setDhParameters(checkedPem(dhparam, 'dhparam'));
  return context;
}

export class SecureContext {
  readonly context: TlsContext;
  #needsSystemTrust: boolean;

  constructor(options: ContextOptions = {}) {
    refuseAbsent(options);
    const { ca, crl, cert, key, passphrase } = options;
    const context = (this.context = restrict(options));
    for (const pem of pemsIn(ca, 'ca')) context.addAuthorities(pem);
    for (const pem of pemsIn(crl, 'crl')) context.addRevocations(pem);
    if (options.allowPartialTrustChain) context.allowPartialChain();
    for (const pem of pemsIn(cert, 'cert')) context.setCertificates(pem);
    for (const each of key ? [key].flat() : []) {
      const entry = each as { pem?: Pem; passphrase?: string } | null;
      context.setKey(checkedPem(entry?.pem ?? each, 'key'), entry?.passphrase ?? passphrase ?? '');
    }
    this.#needsSystemTrust = !ca;
  }

  /** The system's authorities take long to read, so that waits until a certificate has to be judged. */
  prepareToVerify(): void {
    if (this.#needsSystemTrust) this.context.trustSystem();
    this.#needsSystemTrust = false;
  }
}

let usual: { context: SecureContext; defaults: string } | undefined;

/** For the defaults as they are now. */
function usualContext(): SecureContext {
  const current = Object.values(defaults).join();
  if (usual?.defaults !== current) usual = { context: new SecureContext(), defaults: current };
  return usual.context;
}

/** A connection to a recording needs no context, so the usual one waits until it is asked for. */
export function contextFor(options: ContextOptions): () => SecureContext {
  refuseAbsent(options);
  const hasSettings = SETTINGS.some((name) => options[name] !== undefined);
  const context = options.secureContext ?? (hasSettings ? new SecureContext(options) : undefined);
  if (context && !(context instanceof SecureContext))
    throw codedError(TypeError, 'ERR_TLS_INVALID_CONTEXT', 'context must be a SecureContext');
  return context ? () => context : usualContext;
}

/** Keys, certificates and trust. OpenSSL is loaded only when one of these is used. */
import { codedError, invalidArgValue, unsupported } from '../../base/errors';

type Pem = string | ArrayBufferView;

export interface ContextOptions {
  ca?: Pem | Pem[];
  cert?: Pem | Pem[];
  key?: Pem | (Pem | { pem: Pem; passphrase?: string })[];
  passphrase?: string;
  ciphers?: string;
  minVersion?: string;
  maxVersion?: string;
  secureContext?: SecureContext;
}

export interface Certificate {
  subject: Record<string, string>;
  subjectaltname?: string;
  raw: NodeBuffer;
}

const VERSIONS: Record<string, number | undefined> = {
  TLSv1: 0x301,
  'TLSv1.1': 0x302,
  'TLSv1.2': 0x303,
  'TLSv1.3': 0x304,
};
const SETTINGS = ['ca', 'cert', 'key', 'ciphers', 'minVersion', 'maxVersion'] as const;
/** To ignore one of these would be to trust or to present something other than what the program asked for. */
const ABSENT = ['pfx', 'crl', 'SNICallback', 'ALPNCallback', 'pskCallback', 'privateKeyEngine'];

function versionOf(name: string, option: string): number {
  const version = VERSIONS[name];
  if (typeof version !== 'number') throw invalidArgValue(`options.${option}`, name);
  return version;
}

export class SecureContext {
  readonly context: TlsContext;
  #needsSystemTrust: boolean;

  constructor({ ca, cert, key, passphrase = '', ciphers, minVersion, maxVersion }: ContextOptions = {}) {
    const context = binding('tls').createContext(
      versionOf(minVersion ?? 'TLSv1.2', 'minVersion'),
      versionOf(maxVersion ?? 'TLSv1.3', 'maxVersion'),
    );
    for (const pem of ca ? [ca].flat() : []) context.addAuthorities(pem);
    for (const pem of cert ? [cert].flat() : []) context.setCertificates(pem);
    for (const each of key ? [key].flat() : []) {
      if (typeof each === 'object' && 'pem' in each) context.setKey(each.pem, each.passphrase ?? passphrase);
      else context.setKey(each, passphrase);
    }
    // The suites of TLS 1.3 are all sound, and stay as they are.
    const older = ciphers?.split(':').filter((name) => !/^!?TLS_/.test(name));
    if (older?.length) context.setCiphers(older.join(':'));
    this.context = context;
    this.#needsSystemTrust = !ca;
  }

  /** The system's authorities take long to read, so that waits until a certificate has to be judged. */
  prepareToVerify(): void {
    if (this.#needsSystemTrust) this.context.trustSystem();
    this.#needsSystemTrust = false;
  }
}

let usual: SecureContext | undefined;
export const usualContext = () => (usual ??= new SecureContext());

/** Undefined if the options ask for nothing but the usual. */
export function contextFor(options: ContextOptions): SecureContext | undefined {
  const absent = ABSENT.find((name) => (options as Record<string, unknown>)[name]);
  if (absent) throw unsupported(`The TLS option ${absent}`);
  return options.secureContext ?? (SETTINGS.some((name) => options[name]) ? new SecureContext(options) : undefined);
}

function parseName(lines: string): Record<string, string> {
  const name = Object.create(null);
  for (const [, key, value] of lines.matchAll(/^([^=\n]+)=(.*)$/gm))
    name[key] = key in name ? [name[key], value].flat() : value;
  return name;
}

export function describeCertificate(raw: NodeBuffer): Certificate {
  const { subject, issuer, subjectaltname, ...validity } = binding('tls').describeCertificate(raw);
  const { createHash } = require<{
    createHash(name: string): { update(bytes: NodeBuffer): { digest(encoding: string): string } };
  }>('../crypto');
  const digest = (name: string) => createHash(name).update(raw).digest('hex').toUpperCase().replace(/..\B/g, '$&:');
  const fingerprints = {
    fingerprint: digest('sha1'),
    fingerprint256: digest('sha256'),
    fingerprint512: digest('sha512'),
  };
  return {
    subject: parseName(subject),
    issuer: parseName(issuer),
    ...(subjectaltname && { subjectaltname }),
    ...validity,
    ...fingerprints,
    raw,
  } as Certificate;
}

export function checkServerIdentity(hostname: string, cert: Certificate): Error | undefined {
  const host = `${hostname}`.replace(/\.$/, '');
  const isAddress = binding('sockets').ipVersion(host) !== 0;
  if (cert.raw && binding('tls').coversHost(cert.raw, host, isAddress)) return undefined;
  const names = cert.subjectaltname ?? `CN=${cert.subject?.CN}`;
  const reason = isAddress
    ? `IP: ${host} is not in the cert's list: ${names}`
    : `Host: ${host}. is not in the cert's altnames: ${names}`;
  const error = codedError(
    Error,
    'ERR_TLS_CERT_ALTNAME_INVALID',
    `Hostname/IP does not match certificate's altnames: ${reason}`,
  );
  return Object.assign(error, { reason, host, cert });
}

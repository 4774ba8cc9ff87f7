/** What a certificate says, and whom it stands for. */
import { codedError } from '../../base/errors';

export interface Certificate {
  subject: Record<string, string | string[]>;
  subjectaltname?: string;
  issuerCertificate?: Certificate;
  raw: NodeBuffer;
}

function parseName(lines: string): Record<string, string> {
  const name = Object.create(null);
  for (const [, key, value] of lines.matchAll(/^([^=\n]+)=(.*)$/gm))
    name[key] = key in name ? [name[key], value].flat() : value;
  return name;
}

/** A name that could be taken for several is written as JSON, with no comma in it. */
function showAlternative(entry: string): string {
  const start = entry.indexOf(':') + 1;
  const value = entry.slice(start);
  const unsafe = entry.startsWith('DirName:') ? /[\0-\x1f,\x7f]/g : /[^ -+\--~]/g;
  if (!/["'\\]/.test(value) && value.search(unsafe) < 0) return entry;
  const code = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${entry.slice(0, start)}"${value.replace(/["\\]/g, '\\$&').replace(unsafe, code)}"`;
}

export function describeCertificate(raw: NodeBuffer): Certificate {
  const { subject, issuer, alternatives, ...facts } = binding('tls').describeCertificate(raw);
  function digest(name: string): string {
    const digester = binding('digest').create(name) as Digester;
    digester.update(raw);
    return (digester.finish('hex') as string).toUpperCase().replace(/..\B/g, '$&:');
  }
  return {
    subject: parseName(subject),
    issuer: parseName(issuer),
    ...(alternatives.length > 0 && { subjectaltname: alternatives.map(showAlternative).join(', ') }),
    ...facts,
    fingerprint: digest('sha1'),
    fingerprint256: digest('sha256'),
    fingerprint512: digest('sha512'),
    raw,
  } as Certificate;
}

/** Each has the next as its `issuerCertificate`, and one that signs itself has itself. */
export function describeChain(chain: NodeBuffer[]): Certificate {
  const all = chain.map(describeCertificate) as (Certificate & { issuer: object })[];
  for (const [index, each] of all.entries()) {
    const issuer = all[index + 1] ?? (JSON.stringify(each.subject) === JSON.stringify(each.issuer) && each);
    if (issuer) each.issuerCertificate = issuer;
  }
  return all[0];
}

function alternativesOf({ subjectaltname }: Certificate, kind: string): string[] {
  const entries = subjectaltname?.match(/(?:"(?:[^"\\]|\\.)*"|[^,"])+/g) ?? [];
  const values = entries.map((entry) => entry.trimStart()).filter((entry) => entry.startsWith(`${kind}:`));
  return values
    .map((entry) => entry.slice(kind.length + 1))
    .map((value) => (value[0] === '"' ? JSON.parse(value) : value));
}

const labelsOf = (name: string) =>
  name
    .replace(/\.$/, '')
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    .split('.');

/** https://www.rfc-editor.org/rfc/rfc6125#section-6.4 */
function covers(pattern: string, host: string): boolean {
  const [first, ...rest] = labelsOf(pattern);
  const [label, ...domain] = labelsOf(host);
  if (!/^[!-\x7f]+$/.test(pattern) || !first || rest.includes('') || rest.join('.') !== domain.join('.')) return false;
  const [head, tail, extra] = first.split('*');
  if (tail === undefined || first.includes('xn--')) return label === first;
  const fits = label.length >= head.length + tail.length && label.startsWith(head) && label.endsWith(tail);
  return fits && extra === undefined && rest.length > 1;
}

/** A URL has one spelling for each address, and spells names in ASCII. */
function canonical(host: string): string {
  const { URL }: typeof import('../../web/url') = require('../../web/url');
  if (host.includes(':')) return URL.parse(`http://[${host}]`)?.hostname.slice(1, -1) ?? '';
  return /^[\0-\x7f]*$/.test(host) ? host : (URL.parse(`http://${host}`)?.hostname ?? '');
}

function mismatch(host: string, cert: Certificate): string | undefined {
  if (binding('sockets').ipVersion(host) !== 0) {
    const addresses = alternativesOf(cert, 'IP Address').map(canonical).filter(Boolean);
    return addresses.includes(canonical(host))
      ? undefined
      : `IP: ${host} is not in the cert's list: ${addresses.join(', ')}`;
  }
  const names = alternativesOf(cert, 'DNS');
  const common = cert.subject?.CN;
  if (names.length === 0 && !common) return 'Cert does not contain a DNS name';
  if ((names.length > 0 ? names : [common].flat()).some((name) => covers(name, canonical(host)))) return undefined;
  return `Host: ${host}. is not ${names.length > 0 ? `in the cert's altnames: ${cert.subjectaltname}` : `cert's CN: ${common}`}`;
}

export function checkServerIdentity(hostname: string, cert: Certificate): Error | undefined {
  const host = `${hostname}`.replace(/\.$/, '');
  const reason = mismatch(host, cert);
  if (reason === undefined) return undefined;
  const message = `Hostname/IP does not match certificate's altnames: ${reason}`;
  return Object.assign(codedError(Error, 'ERR_TLS_CERT_ALTNAME_INVALID', message), { reason, host, cert });
}

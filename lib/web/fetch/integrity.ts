/** https://w3c.github.io/webappsec-subresource-integrity/#does-response-match-metadatalist */

const STRONGEST_FIRST = ['sha512', 'sha384', 'sha256'];

const plainBase64 = (text: string) =>
  text
    .replace(/=?=?(\?.*)?$/, '')
    .replaceAll('-', '+')
    .replaceAll('_', '/');

/** Only the strongest algorithm that is named counts. Metadata that names none allows anything. */
export function hasIntegrity(bytes: Uint8Array, metadata: string): boolean {
  const words = metadata.split(/\s+/);
  for (const algorithm of STRONGEST_FIRST) {
    const wanted = words.filter((word) => word.startsWith(`${algorithm}-`));
    if (wanted.length === 0) continue;
    const digester = binding('digest').create(algorithm) as Digester;
    digester.update(bytes);
    const digest = plainBase64(digester.finish('base64') as string);
    return wanted.some((word) => plainBase64(word.slice(algorithm.length + 1)) === digest);
  }
  return true;
}

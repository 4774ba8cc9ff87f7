/** Each takes the name of a hash that OpenSSL has. */

/** With a key it is an HMAC. */
export function digest(hash: string, key: Uint8Array | undefined, ...parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const digester = binding('digest').create(hash, key) as Digester;
  for (const part of parts) digester.update(part);
  return binding('text').encode(digester.finish('latin1') as string, 'latin1');
}

/** RFC 5869. Undefined if the hash cannot give that much. */
export function hkdf(hash: string, secret: Uint8Array, salt: Uint8Array, info: Uint8Array, length: number) {
  const key = digest(hash, salt, secret);
  if (length > 255 * key.length) return undefined;
  const result = new Uint8Array(length);
  let block = new Uint8Array();
  for (let at = 0; at < length; at += key.length) {
    block = digest(hash, key, block, info, Uint8Array.of(at / key.length + 1));
    result.set(block.subarray(0, length - at), at);
  }
  return result;
}

/** https://url.spec.whatwg.org/#percent-encoded-bytes */

const native = binding('text');

export const CONTROL_SET = /[^ -~]+/g;
export const FRAGMENT_SET = /[^!#-;=?-_a-~]+/g;
export const QUERY_SET = /[^!$-;=?-~]+/g;
export const SPECIAL_QUERY_SET = /[^!$-&(-;=?-~]+/g;
export const PATH_SET = /[^!$-;=@-\]_a-z|~]+/g;
export const USERINFO_SET = /[^!$-.\w~]+/g;

function encodeAll(text: string): string {
  return native.decode(native.encode(text), 'hex').toUpperCase().replace(/../g, '%$&');
}

export function percentEncode(text: string, set: RegExp): string {
  return text.replace(set, encodeAll);
}

/** A `%` that starts no escape stays. */
export function percentDecodeBytes(text: string): Uint8Array<ArrayBuffer> {
  const binary = native.decode(native.encode(text), 'latin1');
  const decoded = binary.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return native.encode(decoded, 'latin1');
}

export function percentDecode(text: string): string {
  if (!text.includes('%')) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    return native.decode(percentDecodeBytes(text));
  }
}

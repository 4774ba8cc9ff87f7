/** Secret keys to and from their raw bytes and JSON Web Keys. */
import { codedError } from '../../base/errors';
import { domException } from '../webidl';
import { type Algorithm, algorithmFor, dataError, type Parameters, toBytes } from './algorithms';
import { type CryptoKey, type KeyFacts, makeKey } from './crypto-key';

type Jwk = { kty?: string; k?: string; alg?: string; use?: string; ext?: boolean; key_ops?: string[] };

const USAGES = ['encrypt', 'decrypt', 'sign', 'verify', 'deriveKey', 'deriveBits', 'wrapKey', 'unwrapKey'];
const FORMATS = ['raw', 'raw-secret', 'jwk', 'pkcs8', 'spki', 'raw-public', 'raw-private', 'raw-seed'];

function toEnum(value: unknown, choices: string[], name: string): string {
  if (choices.includes(`${value}`)) return `${value}`;
  throw codedError(TypeError, 'ERR_INVALID_ARG_VALUE', `'${value}' is not a valid enum value of type ${name}`);
}

export const toFormat = (format: unknown) => toEnum(format, FORMATS, 'KeyFormat');

export function toUsages(usages: unknown): string[] {
  if (Object(usages) !== usages) throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'keyUsages is not a sequence');
  return [...(usages as unknown[])].map((usage) => toEnum(usage, USAGES, 'KeyUsage'));
}

function checkFormat(format: string, { name, jwkName }: Algorithm, verb: string): void {
  if (format === 'raw' || format === 'raw-secret' || (format === 'jwk' && jwkName)) return;
  throw domException(`Unable to ${verb} ${name} key with format ${format}`, 'NotSupportedError');
}

function bytesOfJwk({ kty, k, use, ext, key_ops }: Jwk, algorithm: Algorithm, extractable: boolean, usages: string[]) {
  if (kty !== 'oct' || k === undefined) throw dataError('Invalid keyData');
  if (use !== undefined && use !== (algorithm.sign ? 'sig' : 'enc')) throw dataError('Invalid JWK "use" Parameter');
  if (key_ops && usages.some((usage) => !key_ops.includes(usage))) throw dataError('Key operations and usage mismatch');
  if (ext === false && extractable) throw dataError('JWK "ext" Parameter and extractable mismatch');
  return binding('text').encode(`${k}`, 'base64url');
}

export function importKey(
  format: string,
  data: unknown,
  parameters: Parameters,
  extractable: boolean,
  wanted: string[],
): CryptoKey {
  const given = format === 'jwk' ? undefined : toBytes(data, 'keyData');
  const algorithm = algorithmFor(parameters, 'describeKey');
  const refuse = (reason: string) => domException(reason, 'SyntaxError');
  if (wanted.some((usage) => !algorithm.usages.includes(usage)))
    throw refuse(`Unsupported key usage for ${algorithm.name} key`);
  if (extractable && algorithm.derive) throw refuse(`${algorithm.name} keys are not extractable`);
  checkFormat(format, algorithm, 'import');
  const jwk: Jwk = given ? {} : (data ?? {});
  const bytes = new Uint8Array(given ?? bytesOfJwk(jwk, algorithm, extractable, wanted));
  const described = algorithm.describeKey(parameters, bytes.length * 8);
  if (jwk.alg !== undefined && jwk.alg !== (algorithm.jwkName?.(described) || jwk.alg))
    throw dataError('JWK "alg" does not match the requested algorithm');
  if (wanted.length === 0) throw refuse('Usages cannot be empty when importing a secret key.');
  return makeKey({
    algorithm: described,
    extractable,
    usages: USAGES.filter((usage) => wanted.includes(usage)),
    bytes,
  });
}

export function exportKey(
  format: string,
  { algorithm: described, extractable, usages, bytes }: KeyFacts,
): Jwk | ArrayBuffer {
  const algorithm = algorithmFor(described, 'jwkName');
  if (!extractable) throw domException('key is not extractable', 'InvalidAccessError');
  checkFormat(format, algorithm, 'export');
  if (format !== 'jwk') return bytes.slice().buffer;
  const alg = algorithm.jwkName(described);
  return {
    key_ops: [...usages],
    ext: true,
    ...(alg && { alg }),
    kty: 'oct',
    k: binding('text').decode(bytes, 'base64url'),
  };
}

/** The `blob:` URLs of this thread. */
import { type Blob, blobBytes } from '../blob';

const { scope, fillRandom } = binding('loop');

const errors = (): typeof import('../../base/errors') => require('../../base/errors');

const blobs = new Map<string, Blob>();

export function createObjectURL(blob: Blob): string {
  if (!blobBytes(blob)) throw errors().invalidArgType('obj', 'Blob', blob);
  const bytes = new Uint8Array(16);
  fillRandom(bytes);
  const id = binding('text')
    .decode(bytes, 'hex')
    .replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
  const url =
    scope === 'node'
      ? `blob:nodedata:${id}`
      : `blob:${require<typeof import('./site')>('./site').currentSite().origin}/${id}`;
  blobs.set(url, blob);
  return url;
}

export function revokeObjectURL(url: string): void {
  if (arguments.length === 0) throw errors().missingArgs('url');
  blobs.delete(`${url}`);
}

export const resolveObjectURL = (url: string): Blob | undefined => blobs.get(`${url}`.replace(/#.*/s, ''));

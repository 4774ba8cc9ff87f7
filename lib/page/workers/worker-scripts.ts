/** Fetches a worker's classic scripts, which blocks its thread. */
import { loadSync } from '../network/load';

/** Throws a TypeError if there is no such script. */
export function loadScript(url: string): { url: string; text: string } {
  const { status, statusText, body, url: finalUrl } = loadSync(url);
  if (status < 200 || status > 299) throw new TypeError(`${status} (${statusText})`);
  const { TextDecoder }: typeof import('../../web/encoding') = require('../../web/encoding');
  return { url: finalUrl, text: new TextDecoder().decode(body) };
}

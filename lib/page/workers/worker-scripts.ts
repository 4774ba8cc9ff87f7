/** Fetches a worker's classic scripts, which blocks its thread. */
import { loadSync } from '../network/load';
import { type Demands, faultOf } from '../scripts/admission';

/** Throws a TypeError if there is no such script. */
export function loadScript(url: string, type: Demands['type']): { url: string; text: string } {
  const answer = loadSync(url);
  const fault = faultOf(answer, { type });
  if (fault) throw new TypeError(fault);
  const { TextDecoder }: typeof import('../../web/encoding') = require('../../web/encoding');
  return { url: answer.url, text: new TextDecoder().decode(answer.body) };
}

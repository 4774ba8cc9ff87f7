/** Whether a response may be run. https://html.spec.whatwg.org/multipage/webappapis.html#fetching-scripts */
import { valueIn } from '../../web/fetch/fields';
import type { Answer, Bytes } from '../../web/fetch/types';

export interface Demands {
  /** `javascript` and `json` must be named by the response. Of a `classic` script, only some types are ruled out. */
  type: 'classic' | 'javascript' | 'json';
  integrity?: string | null;
  /** It was asked for without CORS, so another site's answer cannot be read, and so not checked. */
  isOpaque?: boolean;
}

export const JAVASCRIPT_TYPE =
  /^(?:(?:text|application)\/(?:x-)?(?:java|ecma)script|text\/(?:javascript1\.[0-5]|jscript|livescript))$/;

function fitsType({ headers }: Answer<Bytes>, wanted: Demands['type'], type: string): boolean {
  if (wanted === 'json') return /^(?:application|text)\/json$|\+json$/.test(type);
  const isStrict =
    wanted === 'javascript' || /^\s*nosniff\s*(?:,|$)/i.test(valueIn(headers, 'x-content-type-options') ?? '');
  return isStrict ? JAVASCRIPT_TYPE.test(type) : !/^(?:audio\/|image\/|video\/|text\/csv$)/.test(type);
}

/** Why it may not. */
export function faultOf(answer: Answer<Bytes>, { type, integrity, isOpaque }: Demands): string | undefined {
  if (answer.status < 200 || answer.status > 299) return `${answer.status} (${answer.statusText})`;
  const given = answer.headers.findLast(([name]) => name === 'content-type')?.[1] ?? '';
  const essence = given.split(';')[0].trim().toLowerCase();
  if (!fitsType(answer, type, essence))
    return `its MIME type, "${essence}", is not ${type === 'json' ? 'JSON' : 'JavaScript'}`;
  if (!integrity) return undefined;
  if (isOpaque && answer.isForeign) return 'its integrity cannot be checked without the crossorigin attribute';
  const { hasIntegrity }: typeof import('../../web/fetch/integrity') = require('../../web/fetch/integrity');
  return hasIntegrity(answer.body, integrity) ? undefined : 'it does not match its integrity';
}

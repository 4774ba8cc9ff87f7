/** Loads the text of a script. */
import { charsetOf, valueIn } from '../../web/fetch/fields';
import { type Demands, faultOf } from './admission';
import { decoderFor, markedEncoding } from './decoding';
import { loadWhole } from '../network/load';

export interface Resource {
  /** After redirects. */
  url: string;
  text: string;
}

/** `done` runs in a later task. A failure gives it undefined, and prints a line. */
export function loadText(
  url: string,
  demands: Demands,
  encoding: string,
  done: (resource: Resource | undefined) => void,
): void {
  const isClassic = demands.type === 'classic';
  loadWhole(
    url,
    isClassic ? 'script' : 'module',
    (result) => {
      const fault = result instanceof Error ? result.message : faultOf(result, demands);
      if (result instanceof Error || fault) {
        binding('loop').write(2, `Failed to load ${url}: ${fault}\n`);
        return done(undefined);
      }
      // A file beside the page is served as UTF-8 only for want of better knowledge.
      const declared = isClassic && result.isForeign ? charsetOf(valueIn(result.headers, 'content-type')) : undefined;
      done({ url: result.url, text: decoderFor(markedEncoding(result.body), declared, encoding).decode(result.body) });
    },
    !demands.isOpaque,
  );
}

/** Loads the text of a script. */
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
  kind: string,
  encoding: string,
  done: (resource: Resource | undefined) => void,
): void {
  loadWhole(url, kind, (result) => {
    if (result instanceof Error || result.status < 200 || result.status > 299) {
      const reason = result instanceof Error ? result.message : `${result.status} (${result.statusText})`;
      binding('loop').write(2, `Failed to load ${url}: ${reason}\n`);
      done(undefined);
    } else {
      done({ url: result.url, text: decoderFor(markedEncoding(result.body), encoding).decode(result.body) });
    }
  });
}

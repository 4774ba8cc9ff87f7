/** Loads the text of a script or a style sheet. */
import { TextDecoder } from './encoding';
import { loadWhole } from './load';

/** The encoding that a byte order mark names. */
export function markedEncoding(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8';
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : undefined;
}

/** The first of the labels that names an encoding decides, and otherwise it is UTF-8. */
export function decoderFor(...labels: (string | null | undefined)[]): TextDecoder {
  for (const label of labels) {
    try {
      if (label) return new TextDecoder(label);
    } catch {}
  }
  return new TextDecoder();
}

export interface Resource {
  /** After redirects. */
  url: string;
  text: string;
}

/** `done` runs in a later task. A failure gives it undefined, and prints a line. */
export function loadText(url: string, kind: string, encoding: string, done: (resource: Resource | undefined) => void): void {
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

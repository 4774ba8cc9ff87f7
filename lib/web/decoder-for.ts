import { TextDecoder } from './encoding';

/** The first of the labels that names an encoding decides, and otherwise it is UTF-8. */
export function decoderFor(...labels: (string | null | undefined)[]): TextDecoder {
  for (const label of labels) {
    try {
      if (label) return new TextDecoder(label);
    } catch {}
  }
  return new TextDecoder();
}

/** A typed array is formatted by its real length, and only while its buffer holds it. */
import { formatItems } from './arrays';

const { keys } = Uint8Array.prototype;

function formatLocally(self: Uint8Array, locales?: unknown, options?: unknown): string {
  return formatItems(self, [...keys.call(self)].length, locales, options);
}

export { formatLocally as toLocaleString };

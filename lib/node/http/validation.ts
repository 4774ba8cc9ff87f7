/** The options, of a server or of a request, that say how strictly HTTP is read and written. */
import { validateBoolean, validateOneOf } from '../../base/validate';
import { faults } from '../net/common';

/** In the order of HttpLeniency in src/base/http_parser.h. */
const LEVELS = ['strict', 'relaxed', 'insecure'] as const;

export interface Validation {
  insecureHTTPParser?: boolean;
  httpValidation?: (typeof LEVELS)[number];
  uniqueHeaders?: string[];
}

export function checkValidation({ insecureHTTPParser, httpValidation }: Validation): void {
  if (insecureHTTPParser !== undefined) validateBoolean(insecureHTTPParser, 'options.insecureHTTPParser');
  if (httpValidation === undefined) return;
  validateOneOf(httpValidation, 'options.httpValidation', LEVELS);
  const reason = 'cannot be used together with options.insecureHTTPParser';
  if (insecureHTTPParser !== undefined)
    throw faults().invalidArgValue('options.httpValidation', httpValidation, reason);
}

export const leniencyOf = ({ insecureHTTPParser, httpValidation }: Validation): number =>
  insecureHTTPParser ? 2 : httpValidation ? LEVELS.indexOf(httpValidation) : 0;

export const uniqueNames = ({ uniqueHeaders }: Validation) =>
  Array.isArray(uniqueHeaders) ? new Set(uniqueHeaders.map((name) => name.toLowerCase())) : null;

export const hasInvalidCharacter = (value: unknown, leniency?: unknown): boolean =>
  (leniency ? /[\0\r\n\u0100-\uffff]/ : /[^\t\x20-\x7e\x80-\xff]/).test(value as string);

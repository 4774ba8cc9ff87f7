import { validateString } from '../../base/validate';

// A name, and a value that is in one of three kinds of quotes or else runs to a comment or the end of the line.
const ASSIGNMENT = /^[ \t]*(?:export +)?([^#=\s][^=\n]*)=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\n]*))/gm;

/** The text of a `.env` file. */
export function parseEnv(content: string): Record<string, string> {
  validateString(content, 'content');
  const variables = [...content.replace(/^\ufeff|\r/g, '').matchAll(ASSIGNMENT)].map(
    ([, name, double, single, backquoted, bare]) => [
      name.trimEnd(),
      double?.replaceAll('\\n', '\n') ?? single ?? backquoted ?? bare.trim(),
    ],
  );
  return Object.setPrototypeOf(Object.fromEntries(variables.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0))), null);
}

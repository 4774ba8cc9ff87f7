/** https://html.spec.whatwg.org/multipage/webappapis.html#import-maps */
import { resolveUrl } from '../../web/url/site';

/** An address of null blocks its specifier. */
type Specifiers = Map<string, string | null>;

/** By the prefix of the importer's URL. The empty prefix holds `imports`. */
const scopes = new Map<string, Specifiers>();

/** What the modules at these URLs must hash to. */
export const integrities = new Map<string, string>();

/** Undefined for a bare name. */
const asUrl = (specifier: string, base: string) =>
  /^(\.{0,2}\/|[a-z][a-z\d+.-]*:)/i.test(specifier) ? resolveUrl(specifier, base) : undefined;

function entriesOf(value: unknown, what: string): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new TypeError(`Failed to parse the import map: ${what} must be a JSON object`);
  }
  return Object.entries(value);
}

/** An earlier map's rules stay. */
export function addImportMap(text: string, base: string): void {
  const { imports = {}, scopes: scoped = {}, integrity = {} } = Object.fromEntries(entriesOf(JSON.parse(text), 'it'));
  const groups = [
    { prefix: '' as string | undefined, rules: entriesOf(imports, '"imports"') },
    ...entriesOf(scoped, '"scopes"').map(([prefix, rules]) => ({
      prefix: resolveUrl(prefix, base),
      rules: entriesOf(rules, `the scope "${prefix}"`),
    })),
  ];
  for (const [given, value] of entriesOf(integrity, '"integrity"')) {
    const url = asUrl(given, base);
    if (url && typeof value === 'string' && !integrities.has(url)) integrities.set(url, value);
  }
  for (const { prefix, rules } of groups) {
    if (prefix === undefined) continue;
    const specifiers: Specifiers = scopes.get(prefix) ?? new Map();
    scopes.set(prefix, specifiers);
    for (const [given, value] of rules) {
      const key = asUrl(given, base) ?? given;
      const address = typeof value === 'string' ? asUrl(value, base) : undefined;
      if (key && !specifiers.has(key))
        specifiers.set(key, address && (!key.endsWith('/') || address.endsWith('/')) ? address : null);
    }
  }
}

/** The keys that are `text` or a folder above it, the longest first. */
const keysOver = (map: Map<string, unknown>, text: string) =>
  [...map.keys()]
    .filter((key) => key === text || ((key === '' || key.endsWith('/')) && text.startsWith(key)))
    .sort((a, b) => b.length - a.length);

/** The URL of a module. Throws a TypeError if there is none. */
export function resolveSpecifier(specifier: string, base: string): string {
  const url = asUrl(specifier, base);
  const wanted = url ?? specifier;
  for (const prefix of keysOver(scopes, base)) {
    const specifiers = scopes.get(prefix) as Specifiers;
    const [key] = keysOver(specifiers, wanted);
    if (key === undefined) continue;
    const address = specifiers.get(key);
    const mapped = address && (key === wanted ? address : resolveUrl(wanted.slice(key.length), address));
    if (address && mapped?.startsWith(address)) return mapped;
    throw new TypeError(`Failed to resolve module specifier "${specifier}". The import map blocks it.`);
  }
  if (url) return url;
  throw new TypeError(
    `Failed to resolve module specifier "${specifier}". Relative references must start with either "/", "./", or "../".`,
  );
}

/** Language tags: their grammar and their canonical form. https://unicode.org/reports/tr35/#Identifiers */

const icu = binding('icu');

export interface Tag {
  language: string;
  script: string | undefined;
  region: string | undefined;
  variants: string[];
  /** Of the `u` extension. A key alone has an empty value. */
  keywords: Record<string, string | undefined>;
  attributes: string[];
  /** Each of the others whole, such as `x-private`. */
  extensions: string[];
}

export const SUBTAGS = {
  language: '[a-z]{2,3}|[a-z]{5,8}',
  script: '[a-z]{4}',
  region: '[a-z]{2}|\\d{3}',
  variant: '[a-z\\d]{5,8}|\\d[a-z\\d]{3}',
  type: '[a-z\\d]{3,8}(?:-[a-z\\d]{3,8})*',
};

export const isSubtag = (kind: keyof typeof SUBTAGS, text: string) =>
  new RegExp(`^(?:${SUBTAGS[kind]})$`, 'i').test(text);

const TAG = new RegExp(
  `^(${SUBTAGS.language})(?:-(${SUBTAGS.script}))?(?:-(${SUBTAGS.region}))?((?:-(?:${SUBTAGS.variant}))*)` +
    '((?:-[a-wyz\\d](?:-[a-z\\d]{2,8})+)*)(?:-(x(?:-[a-z\\d]{1,8})+))?$',
  'i',
);

const hasRepeats = (items: string[]) => new Set(items).size < items.length;

/** Undefined if it is not well-formed. */
export function parseTag(text: string): Tag | undefined {
  if (!TAG.test(text)) return undefined;
  const [, language, script, region, variants, extensions, personal] = TAG.exec(text.toLowerCase()) as string[];
  const tag: Tag = {
    language,
    script: script && script[0].toUpperCase() + script.slice(1),
    region: region?.toUpperCase(),
    variants: variants.split('-').slice(1).sort(),
    keywords: Object.create(null),
    attributes: [],
    extensions: extensions.split(/-(?=.-)/).slice(1),
  };
  if (hasRepeats(tag.variants) || hasRepeats(tag.extensions.map(([singleton]) => singleton))) return undefined;
  const unicode = tag.extensions.find(([singleton]) => singleton === 'u');
  tag.extensions = [...tag.extensions.filter((each) => each !== unicode), ...(personal ? [personal] : [])];
  const [head, ...pairs] = unicode?.split(/-(?=..(?:-|$))/) ?? ['u'];
  tag.attributes = [...new Set(head.split('-').slice(1))].sort();
  for (const pair of pairs) tag.keywords[pair.slice(0, 2)] ??= pair.slice(3);
  return pairs.every((pair) => pair[1] >= 'a') ? tag : undefined;
}

export const baseNameOf = ({ language, script, region, variants }: Tag) =>
  [language, script, region, ...variants].filter(Boolean).join('-');

export function withKeywords(base: string, keywords: Tag['keywords'], attributes: string[] = []): string {
  const pairs = Object.keys(keywords).filter((key) => keywords[key] !== undefined);
  const words = [...attributes, ...pairs.sort().flatMap((key) => [key, keywords[key]])].filter(Boolean);
  return words.length > 0 ? `${base}-u-${words.join('-')}` : base;
}

export function formatTag(tag: Tag): string {
  const unicode = withKeywords('', tag.keywords, tag.attributes).slice(1);
  const rank = (extension: string) => (extension[0] === 'x' ? '~' : extension[0]);
  const extensions = [...tag.extensions, unicode].filter(Boolean).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  return [baseNameOf(tag), ...extensions].join('-');
}

/** With the likely subtags added or removed. */
export function withLikely(tag: Tag, change: 'maximize' | 'minimize'): Tag {
  const changed = icu.tagOfId(icu[change](icu.idOfTag(baseNameOf({ ...tag, variants: [] }))));
  const { language, script, region } = parseTag(changed) ?? tag;
  return { ...tag, language, script, region };
}

const aliasOf = (kind: string, name: string | undefined) =>
  name && icu.readResource<{ replacement: string }>('metadata', 'alias', kind, name)?.replacement;

function replaceLanguage(tag: Tag): void {
  const { language, region, variants } = tag;
  const keys = [
    ...variants.flatMap((each) => [`${language}_${each}`, `und_${each}`]),
    `${language}_${region}`,
    language,
  ];
  for (const key of keys) {
    const alias = parseTag(aliasOf('language', key)?.replaceAll('_', '-') ?? '');
    if (!alias) continue;
    const replaced = key.split('_')[1];
    if (alias.language !== 'und') tag.language = alias.language;
    tag.script ??= alias.script;
    tag.region = replaced === region ? alias.region : (region ?? alias.region);
    tag.variants = [...variants.filter((each) => each !== replaced), ...alias.variants];
    return;
  }
}

export function canonicalValue(key: string, value: string): string {
  const [, known = value] = icu.tagOfId(icu.idOfTag(`und-u-${key}-${value}`)).split(`-u-${key}-`);
  const isTrue = value === 'true' || (value === 'yes' && ['kb', 'kc', 'kh', 'kk', 'kn'].includes(key));
  return isTrue ? '' : known;
}

/** Replaces what has been renamed. */
export function canonicalize(tag: Tag): Tag {
  replaceLanguage(tag);
  tag.script = aliasOf('script', tag.script) ?? tag.script;
  const regions = aliasOf('territory', tag.region)?.split(' ');
  if (regions) {
    const likely = withLikely({ ...tag, region: undefined }, 'maximize').region;
    tag.region = regions.find((region) => region === likely) ?? regions[0];
  }
  tag.variants = tag.variants.map((variant) => aliasOf('variant', variant) ?? variant).sort();
  for (const [key, value] of Object.entries(tag.keywords)) if (value) tag.keywords[key] = canonicalValue(key, value);
  return tag;
}

/** A name such as `gregorian` or `phonebook`, as a tag spells it. */
export const modernName = (key: string, name: string) => icu.tagOfId(`@${key}=${name}`).slice('und-u-ca-'.length);

/** The style rules that apply in a tree, filed so that an element is tried against only a few of them. */
import type { Element } from '../elements/element';
import { dom } from '../tree/native';
import type { Node } from '../tree/node';
import { ownersIn } from './owners';
import type { CSSGroupingRule, CSSRule, CSSStyleRule, CSSStyleSheet } from './sheets';
import { SHORTHAND_OF } from './values';

let loadedSheets: typeof import('./sheets') | undefined;
export const sheets = (): typeof import('./sheets') =>
  (loadedSheets ??= require<typeof import('./sheets')>('./sheets'));

const matchesMedia = (query: string) => require<typeof import('./media')>('./media').matchesMedia(query);

function isForThisScreen(sheet: CSSStyleSheet): boolean {
  const media = sheet.ownerNode?.getAttribute('media') ?? sheet.media.mediaText;
  return !media || matchesMedia(media);
}

/** Rules in the order of the cascade. */
class RuleList {
  #byProperty = new Map<string, CSSStyleRule[]>();

  constructor(readonly all: CSSStyleRule[]) {}

  /** Those that may give the property a value. */
  about(name: string): CSSStyleRule[] {
    let rules = this.all.length > 0 ? this.#byProperty.get(name) : this.all;
    if (!rules) {
      const { mentions } = sheets();
      const word = name.startsWith('--') ? name : (SHORTHAND_OF.get(name) ?? name).split('-')[0] || name;
      const lowerCase = word.toLowerCase();
      // The longhands of one family share their list.
      if (name === word || !name.startsWith(word))
        rules = this.all.filter((rule) => mentions(rule, lowerCase) || (name !== word && mentions(rule, name)));
      else rules = this.about(word);
      this.#byProperty.set(name, rules);
    }
    return rules;
  }
}

const MEDIA_RULE = 4;
const MOST_KINDS = 5000;

export class Rules extends RuleList {
  readonly keyframes = new Set<string | undefined>();
  /** By what a subject must have, the places of rules in `all`. */
  #places = new Map<string, number[]>();
  #byKind = new Map<string, RuleList>();

  constructor(
    readonly sheets: CSSStyleSheet[],
    readonly version: number,
  ) {
    super([]);
    for (const sheet of sheets) this.#add(sheet.cssRules);
  }

  #add(rules: CSSRule[]): void {
    const { CSSStyleRule, keysOf } = sheets();
    for (const rule of rules) {
      if (rule instanceof CSSStyleRule) {
        const place = this.all.push(rule) - 1;
        for (const key of keysOf(rule)) if (!this.#places.get(key)?.push(place)) this.#places.set(key, [place]);
        continue;
      }
      const { cssRules, conditionText } = rule as CSSGroupingRule;
      if (!cssRules) this.keyframes.add(/^@(?:-webkit-)?keyframes\s+([^\s{]+)/.exec(rule.cssText)?.[1]);
      else if (rule.type !== MEDIA_RULE || matchesMedia(conditionText)) this.#add(cssRules);
    }
  }

  /** Those that may match an element with its type, id and classes. */
  near(element: Element): RuleList {
    if (this.all.length === 0) return this;
    const [id, classes] = [dom.getAttribute(element, 'id') ?? '', dom.getAttribute(element, 'class') ?? ''];
    const kind = `${element.localName} ${this.#places.has(id) ? id : ''} ${classes}`;
    let list = this.#byKind.get(kind);
    if (!list) {
      const keys = ['', element.localName.toLowerCase(), id, ...classes.split(/[ \t\n\f\r]+/)];
      const places = new Set(keys.flatMap((key) => this.#places.get(key) ?? []));
      list = new RuleList([...places].sort((a, b) => a - b).map((place) => this.all[place]));
      if (this.#byKind.size >= MOST_KINDS) this.#byKind.clear();
      this.#byKind.set(kind, list);
    }
    return list;
  }
}

const NO_RULES = new Rules([], 0);

export function rulesIn(root: Node): Rules {
  const state = dom.stateOf<{ adopted: CSSStyleSheet[]; rules: Rules; owners: Set<Element> }>(root);
  if (!state.owners?.size && !state.adopted?.length) return NO_RULES;
  const { sheetOf, edits } = sheets();
  const current = [...ownersIn(root).map(sheetOf), ...(state.adopted ?? [])].filter(
    (sheet): sheet is CSSStyleSheet => sheet !== null && !sheet.disabled && isForThisScreen(sheet),
  );
  const kept = state.rules;
  const isFresh = kept?.version === edits.count && kept.sheets.length === current.length;
  if (isFresh && current.every((sheet, index) => sheet === kept.sheets[index])) return kept;
  return (state.rules = new Rules(current, edits.count));
}

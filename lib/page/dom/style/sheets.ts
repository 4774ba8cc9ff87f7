/** Style sheets and their rules. https://drafts.csswg.org/cssom/#css-object-model */
import { defineInterface } from '../../../web/webidl';
import type { Element } from '../elements/element';
import { dom, domError, escapeName } from '../tree/native';
import { childText, type Node } from '../tree/node';
import { Block } from './block';
import { type CSSStyleDeclaration, declarationOver } from './declaration';
import { noteCss } from './motion-use';
import { linkedUrl, ownersIn, readLinked } from './owners';
import { splitOutside } from './syntax';
import { isProperty, normalizeValue } from './values';
import { isHtml } from '../tree/facts';

const css = binding('css');

/** An array that can pass for the standard's lists. */
function listOf<Item>(items: Item[]): Item[] {
  return Object.defineProperty(items, 'item', { value: (index: number) => items[index] ?? null });
}

const RULE_TYPES: Record<string, number> = { import: 3, media: 4, 'font-face': 5, keyframes: 7, supports: 12 };

/** @global window */
export class CSSRule {
  #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  get type(): number {
    return this instanceof CSSStyleRule ? 1 : (RULE_TYPES[/^@([\w-]+)/.exec(this.#text)?.[1] ?? ''] ?? 0);
  }

  get cssText(): string {
    return this.#text;
  }
}
defineInterface(CSSRule, {
  STYLE_RULE: 1,
  IMPORT_RULE: 3,
  MEDIA_RULE: 4,
  FONT_FACE_RULE: 5,
  KEYFRAMES_RULE: 7,
  SUPPORTS_RULE: 12,
});

/** Counts the changes to any sheet's rules. */
export const edits = { count: 0 };

export let blockOf: (rule: CSSStyleRule) => Block;
/** A quick test that spares parsing most rules. */
export let mentions: (rule: CSSStyleRule, lowerCaseWord: string) => boolean;
/** What a subject of the rule must have. */
export let keysOf: (rule: CSSStyleRule) => string[];

/** @global window */
export class CSSStyleRule extends CSSRule {
  #selectors: string;
  #keys: string[] | undefined;
  #body: string;
  #lowerCase: string | undefined;
  #block: Block | undefined;
  #style: CSSStyleDeclaration | undefined;

  constructor(selectors: string, body: string) {
    super('');
    this.#selectors = selectors;
    this.#body = body;
  }

  get selectorText(): string {
    return this.#selectors;
  }

  set selectorText(text: string) {
    const keys = css.keysOf(`${text}`);
    if (keys.length === 0) return;
    this.#selectors = `${text}`;
    this.#keys = keys;
    edits.count++;
  }

  get style(): CSSStyleDeclaration {
    return (this.#style ??= declarationOver({
      read: () => blockOf(this),
      write: (block) => {
        this.#block = block;
        this.#body = block.toString();
        this.#lowerCase = undefined;
        edits.count++;
      },
    }));
  }

  get cssText(): string {
    return `${this.selectorText} { ${blockOf(this)} }`.replace('{  }', '{ }');
  }

  static {
    blockOf = (rule) => (rule.#block ??= new Block(rule.#body));
    keysOf = (rule) => (rule.#keys ??= css.keysOf(rule.#selectors));
    mentions = (rule, word) => (rule.#lowerCase ??= rule.#body.toLowerCase()).includes(word);
  }
}
defineInterface(CSSStyleRule);

function insertInto(rules: CSSRule[], text: string, index: number): number {
  const parsed = parseRules(`${text}`);
  if (index > rules.length) throw domError('IndexSizeError', `The index ${index} is past the end (${rules.length}).`);
  if (parsed.length !== 1) throw domError('SyntaxError', `Failed to parse the rule '${text}'.`);
  rules.splice(index, 0, parsed[0]);
  edits.count++;
  return index;
}

function deleteFrom(rules: CSSRule[], index: number): void {
  if (index >= rules.length) throw domError('IndexSizeError', `There is no rule at the index ${index}.`);
  rules.splice(index, 1);
  edits.count++;
}

/** @global window */
export class CSSGroupingRule extends CSSRule {
  #prelude: string;
  #body: string;
  #rules: CSSRule[] | undefined;

  constructor(prelude: string, body: string) {
    super(prelude);
    this.#prelude = prelude;
    this.#body = body;
  }

  get conditionText(): string {
    return this.#prelude.replace(/^@[\w-]+\s*/, '');
  }

  get cssRules(): CSSRule[] {
    return (this.#rules ??= listOf(parseRules(this.#body)));
  }

  get cssText(): string {
    return `${this.#prelude} {\n${this.cssRules.map((rule) => `  ${rule.cssText}\n`).join('')}}`;
  }

  insertRule(text: string, index = 0): number {
    return insertInto(this.cssRules, text, index >>> 0);
  }

  deleteRule(index: number): void {
    deleteFrom(this.cssRules, index >>> 0);
  }
}
defineInterface(CSSGroupingRule);

function parseRules(text: string): CSSRule[] {
  noteCss(() => text);
  return splitOutside(text, ';}').flatMap((rule) => {
    const brace = rule.indexOf('{');
    const prelude = rule.slice(0, brace).trim();
    const body = rule.slice(brace + 1).replace(/}$/, '');
    if (rule[0] !== '@') return brace > 0 ? [new CSSStyleRule(splitOutside(prelude, ',').join(', '), body)] : [];
    return [
      brace > 0 && /^@(media|supports|layer)\b/.test(rule) ? new CSSGroupingRule(prelude, body) : new CSSRule(rule),
    ];
  });
}

/** @global window */
export class CSSStyleSheet {
  disabled: boolean;
  readonly media: { mediaText: string };
  ownerNode: Element | null = null;
  #rules = listOf<CSSRule>([]);

  constructor(options: { disabled?: boolean; media?: string } | undefined = undefined) {
    this.disabled = Boolean(options?.disabled);
    this.media = { mediaText: `${options?.media ?? ''}` };
  }

  get type(): string {
    return 'text/css';
  }

  get cssRules(): CSSRule[] {
    return this.#rules;
  }

  get rules(): CSSRule[] {
    return this.#rules;
  }

  insertRule(text: string, index = 0): number {
    return insertInto(this.#rules, text, index >>> 0);
  }

  deleteRule(index: number): void {
    deleteFrom(this.#rules, index >>> 0);
  }

  replaceSync(text: string): void {
    this.#rules.length = 0;
    edits.count++;
    for (const rule of parseRules(`${text}`)) this.#rules.push(rule);
  }

  replace(text: string): Promise<this> {
    this.replaceSync(text);
    return Promise.resolve(this);
  }
}
defineInterface(CSSStyleSheet);

/** The sheet of a `<style>` or a `<link>`. It is parsed when first asked for, and again once its source has changed. */
export function sheetOf(owner: Element): CSSStyleSheet | null {
  const isLink = isHtml(owner, 'link');
  const source = isLink ? linkedUrl(owner) : childText(owner);
  if (source === undefined || !owner.isConnected) return null;
  const state = dom.stateOf<{ sheet: CSSStyleSheet; sheetSource: string }>(owner);
  if (!state.sheet || state.sheetSource !== source) {
    state.sheet = Object.assign(new CSSStyleSheet({ disabled: owner.matches('link[rel~=alternate]') }), {
      ownerNode: owner,
    });
    state.sheet.replaceSync(isLink ? (readLinked(owner, source) ?? '') : source);
    state.sheetSource = source;
  }
  return state.sheet;
}

export function sheetListOf(root: Node): CSSStyleSheet[] {
  return listOf(ownersIn(root).flatMap((owner) => sheetOf(owner) ?? []));
}

function supports(condition: string, value?: string): boolean {
  const [, name, given] =
    value === undefined ? (/^\(?\s*([\w-]+)\s*:(.*?)\)?$/s.exec(condition) ?? []) : ['', condition, value];
  return name !== undefined && isProperty(name) && Boolean(normalizeValue(name, `${given}`));
}

/** @global window */
export const CSS = { escape: escapeName, supports };

/** The cascade and inheritance, without layout: a length stays as it was written. */
import { unsupported } from '../../../base/errors';
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { checkElement, drawnParentOf, isHtml, pathOf, shadowRootOf } from '../tree/facts';
import { dom, domError, HTML } from '../tree/native';
import type { Node } from '../tree/node';
import { hooks } from '../tree/reactions';
import { Block } from './block';
import { type CSSStyleDeclaration, declarationOver, inlineSourceOf } from './declaration';
import { type Rules, rulesIn, sheets } from './rules';
import { splitOutside } from './syntax';
import { isTimingShorthand, joinTimings, TIMINGS, timingIn, toMilliseconds } from './timings';
import { formatColor, SHORTHANDS } from './values';

/** Each key lists the names that share its value. */
function table(groups: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(groups).flatMap(([value, names]) => names.split(/\s+/).map((name) => [name, value])));
}

const INITIAL = table({
  inline: 'display',
  static: 'position',
  visible: 'visibility overflow-x overflow-y',
  none: 'float transform background-image max-width max-height text-transform',
  auto: 'width height top right bottom left z-index cursor pointer-events',
  normal: 'font-style line-height white-space letter-spacing',
  '0px': `margin-top margin-right margin-bottom margin-left padding-top padding-right padding-bottom padding-left
    border-top-width border-right-width border-bottom-width border-left-width min-width min-height`,
  '1': 'opacity',
  '400': 'font-weight',
  '16px': 'font-size',
  start: 'text-align',
  ltr: 'direction',
  'content-box': 'box-sizing',
  'rgb(0, 0, 0)': 'color',
  'rgba(0, 0, 0, 0)': 'background-color',
});

for (const [name, { initial }] of TIMINGS) INITIAL.set(name, initial);

const INHERITED =
  /^(--|font|color$|cursor$|direction$|visibility$|line-height$|letter-spacing$|white-space$|pointer-events$|text-(align|transform)$)/;

/** From HTML's own style sheet: by property, the values for tags. */
const BY_TAG: Record<string, Map<string, string> | undefined> = {
  display: table({
    none: 'area base datalist head link meta noscript param rp script style template title',
    block: `address article aside blockquote body center dd details dialog div dl dt fieldset figcaption figure footer form
      h1 h2 h3 h4 h5 h6 header hgroup hr html legend main menu nav ol optgroup option p pre search section summary ul`,
    'inline-block': 'button input meter progress select textarea',
    'list-item': 'li',
    contents: 'slot',
    table: 'table',
    'table-caption': 'caption',
    'table-header-group': 'thead',
    'table-row-group': 'tbody',
    'table-footer-group': 'tfoot',
    'table-row': 'tr',
    'table-cell': 'td th',
  }),
  'font-weight': table({ '700': 'b strong th h1 h2 h3 h4 h5 h6' }),
  'font-style': table({ italic: 'address cite dfn em i var' }),
  'white-space': table({ pre: 'pre', 'pre-wrap': 'textarea' }),
};

const NOT_DISPLAYED =
  '[hidden], input[type=hidden], dialog:not([open], [popover]), [popover]:not(dialog[open], :popover-open)';

/** A selector that cannot be parsed matches nothing. */
function specificityOf(element: Element, selectors: string, pseudo: string): number {
  let selector = selectors;
  if (pseudo) {
    const ending = new RegExp(`::?${pseudo}$`, 'i');
    const own = splitOutside(selectors, ',').filter((each) => ending.test(each));
    selector = own.map((each) => each.replace(ending, '').replace(/(^|[\s>+~])$/, '$1*')).join();
    if (!selector) return -1;
  }
  try {
    return dom.specificity(element, selector);
  } catch {
    return -1;
  }
}

const INLINE_WEIGHT = 2 ** 32;
const IMPORTANT_WEIGHT = 2 ** 33;

/** Marks the value of a shorthand that can be split only once its variables are known. */
const UNSPLIT = '\0';

/** A background that is only a colour gives that. */
function valueIn(block: Block, name: string): string {
  const own = block.get(name);
  const whole = !own && TIMINGS.has(name) && block.get(name.slice(0, name.indexOf('-')));
  if (whole) return UNSPLIT + whole;
  return own || name !== 'background-color' ? own : (/^(rgba?\(.*\)|[a-z]+)$/.exec(block.get('background'))?.[0] ?? '');
}

/** The value that wins on the element itself, or on that pseudo-element of it; or an empty string. */
function cascade(element: Element, name: string, rules: Rules, pseudo = ''): string {
  let winner = '';
  let best = -1;
  const candidates = rules.near(element).about(name);
  const count = candidates.length + (!pseudo && dom.hasAttribute(element, 'style') ? 1 : 0);
  for (let i = 0; i < count; i++) {
    const rule = candidates.at(i);
    const specificity = rule ? specificityOf(element, rule.selectorText, pseudo) : INLINE_WEIGHT;
    if (specificity < 0) continue;
    const block = rule ? sheets().blockOf(rule) : inlineSourceOf(element).read();
    const value = valueIn(block, name);
    const weight = specificity + (value && block.isImportant(name) ? IMPORTANT_WEIGHT : 0);
    if (value && weight >= best) [winner, best] = [value, weight];
  }
  if (winner || pseudo || element.namespaceURI !== HTML) return winner;
  if (name === 'display' && dom.specificity(element, NOT_DISPLAYED) >= 0) return 'none';
  return BY_TAG[name]?.get(element.localName) ?? '';
}

/** What has been worked out in the current reading. */
let known: { rules: Map<Node, Rules>; values: Map<Element, Map<string, string>> } | undefined;

/** Runs `read`, during which the page must not change, and works out each style only once for it. */
export function inOneReading<Result>(read: () => Result): Result {
  const outer = known;
  known = { rules: outer?.rules ?? new Map(), values: new Map() };
  try {
    return read();
  } finally {
    known = outer;
  }
}

function rulesFor(element: Element): Rules {
  const root = element.getRootNode();
  let rules = known?.rules.get(root);
  if (!rules) {
    rules = rulesIn(root);
    known?.rules.set(root, rules);
  }
  return rules;
}

function ownValue(element: Element, name: string): string {
  let values = known?.values.get(element);
  let value = values?.get(name);
  if (value === undefined) {
    value = cascade(element, name, rulesFor(element));
    if (!values) known?.values.set(element, (values = new Map()));
    values?.set(name, value);
  }
  return value;
}

/** Custom properties may refer to each other, but not for ever. */
const MOST_SUBSTITUTIONS = 16;

function resolve(element: Element, name: string, written: string, depth: number): string {
  const value = written.replace(
    /var\(\s*(--[\w-]+)\s*(?:,\s*((?:[^()]|\([^()]*\))*))?\)/g,
    (_, variable, fallback = '') =>
      depth < MOST_SUBSTITUTIONS ? computedValue(element, variable, depth + 1) || fallback : '',
  );
  if (TIMINGS.has(name)) {
    const list = value[0] === UNSPLIT ? timingIn(name, value.slice(1)) : value || (INITIAL.get(name) as string);
    if (!/-(duration|delay)$/.test(name)) return list;
    return splitOutside(list, ',')
      .map((time) => `${toMilliseconds(time) / 1000}s`)
      .join(', ');
  }
  if (name === 'font-weight') return value === 'bold' ? '700' : value === 'normal' ? '400' : value;
  if (name.startsWith('--') || !name.endsWith('color')) return value;
  const color = require<typeof import('color-name')>('color-name').default[value.toLowerCase()];
  if (value === 'transparent' || value === 'none') return formatColor([0, 0, 0, 0]);
  return Array.isArray(color) ? formatColor(color) : new Block(`color:${value}`).get('color');
}

export function computedValue(element: Element, name: string, depth = 0): string {
  if (!known) return inOneReading(() => computedValue(element, name, depth));
  const isInherited = INHERITED.test(name);
  for (let node: Element | null = element; node; node = drawnParentOf(node)) {
    const value = ownValue(node, name);
    if (value === 'inherit' || ((value === '' || value === 'unset') && isInherited)) continue;
    if (value === '' || value === 'unset' || value === 'initial') break;
    return resolve(node, name, value, depth);
  }
  return INITIAL.get(name) ?? '';
}

/** The properties that any rule, or its own style, gives the element. */
export function declaredNames(element: Element): string[] {
  const matched = rulesFor(element)
    .near(element)
    .all.filter((rule) => specificityOf(element, rule.selectorText, '') >= 0);
  const blocks = [...matched.map((rule) => sheets().blockOf(rule)), inlineSourceOf(element).read()];
  return blocks.flatMap((block) => [...block.values.keys()]);
}

function pseudoValue(element: Element, pseudo: string, name: string): string {
  const value = cascade(element, name, rulesFor(element), pseudo);
  if (value === 'inherit' || ((value === '' || value === 'unset') && INHERITED.test(name)))
    return computedValue(element, name);
  if (value !== '' && value !== 'unset' && value !== 'initial') return resolve(element, name, value, 0);
  return name === 'content' && /^(?:before|after)$/.test(pseudo) ? 'none' : (INITIAL.get(name) ?? '');
}

const MAY_HIDE = `[style], details, ${NOT_DISPLAYED}, ${[...(BY_TAG.display ?? [])].flatMap(([tag, value]) => (value === 'none' ? tag : []))}`;

/** A search asks this of its input's target at every turn, and many pages have no style sheet. */
const isPlainlyShown = (element: Element): boolean =>
  !page.hasShadowTrees && element.isConnected && rulesFor(element).all.length === 0 && !dom.closest(element, MAY_HIDE);

/** `checkVisibility`, whose options each have two names. */
export function isVisible(element: Element, options: Record<string, unknown>): boolean {
  if (isPlainlyShown(element)) return true;
  if (!known) return inOneReading(() => isVisible(element, options));
  if ((options.visibilityProperty || options.checkVisibilityCSS) && computedValue(element, 'visibility') !== 'visible')
    return false;
  if (options.opacityProperty || options.checkOpacity)
    for (const node of pathOf(element)) if (Number.parseFloat(computedValue(node, 'opacity')) <= 0) return false;
  return isDisplayed(element);
}

/** Closed details show only their summary, and a shadow host only the children that have a slot. */
function isLeftOut(element: Element): boolean {
  const parent = element.parentElement;
  if (!parent) return false;
  if (shadowRootOf(parent)) return !dom.slotOf(element);
  return isHtml(parent, 'details') && dom.specificity(element, '[open] > *, summary:first-of-type') < 0;
}

export function isDisplayed(element: Element): boolean {
  if (!known) return inOneReading(() => isDisplayed(element));
  for (let node: Element | null = element; node; node = drawnParentOf(node))
    if (ownValue(node, 'display') === 'none' || (page.isRendered && isLeftOut(node))) return false;
  return element.isConnected;
}

/** @global window enumerable */
export function getComputedStyle(element: Element, part: string | null = null): CSSStyleDeclaration {
  checkElement(element);
  const pseudo = /^::?(.*)|^(before|after)$/is
    .exec(part ?? '')
    ?.slice(1)
    .join('');
  if (pseudo !== undefined && !/^[\w-]+$/.test(pseudo)) throw unsupported(`The computed style of '${part}'`);
  return declarationOver({
    read(wanted) {
      hooks.flushStyles?.();
      const block = new Block('');
      const computed = (name: string) => (pseudo ? pseudoValue(element, pseudo, name) : computedValue(element, name));
      const names = wanted === undefined ? INITIAL.keys() : (SHORTHANDS.get(wanted) ?? [wanted]);
      for (const name of element.isConnected ? names : [])
        block.values.set(name, isTimingShorthand(name) ? joinTimings(name, computed) : computed(name));
      return block;
    },
    write() {
      throw domError('NoModificationAllowedError', 'A computed style is read-only.');
    },
  });
}

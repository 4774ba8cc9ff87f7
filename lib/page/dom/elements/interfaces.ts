/** Which interface each element has. An interface is made when it, or one of its elements, is first needed. */
import { Element } from './element';
import { defineElement, HTMLElement } from './html-element';
import {
  ACTIVATES,
  HTML,
  MATHML,
  MAY_UPGRADE,
  SVG,
  WATCH_ATTRIBUTES,
  WATCH_CHILDREN,
  WATCH_CLONING,
  WATCH_CONNECTION,
} from '../tree/native';
import { behaviourOf } from '../tree/facts';

type Interface = typeof Element;

/** `HTMLNAMEElement` by NAME: its tags, and then either its table for `reflect`, or a module in elements/ after `>`. */
const HTML_INTERFACES: Record<string, [tags: string, members?: string]> = {
  Anchor: ['a', '>links'],
  Area: ['area', '>links'],
  Audio: ['audio', '>embedded'],
  Base: ['base', '>links'],
  Body: ['body', '>sections'],
  BR: ['br', 'clear'],
  Button: ['button', '>button'],
  Canvas: ['canvas', '>embedded'],
  Data: ['data', 'value'],
  DataList: ['datalist', '>select'],
  Details: ['details', '>sections'],
  Dialog: ['dialog', '>dialog'],
  Div: ['div', 'align'],
  DList: ['dl'],
  Embed: ['embed', 'src:url type width height name'],
  FieldSet: ['fieldset', '>form'],
  Font: ['font', 'color face size'],
  Form: ['form', '>form'],
  Frame: ['frame', 'name src:url'],
  FrameSet: ['frameset', 'cols rows'],
  Head: ['head'],
  Heading: ['h1 h2 h3 h4 h5 h6', 'align'],
  HR: ['hr', 'align color size width'],
  Html: ['html'],
  IFrame: ['iframe', '>embedded'],
  Image: ['img', '>embedded'],
  Input: ['input', '>input'],
  Label: ['label', '>button'],
  Legend: ['legend', 'align'],
  LI: ['li', 'type value:integer'],
  Link: ['link', '>links'],
  Map: ['map', 'name'],
  Media: ['', '>embedded'],
  Menu: ['menu'],
  Meta: ['meta', 'name content media httpEquiv=http-equiv'],
  Meter: ['meter', 'value:number min:number max:number:1 low:number high:number:1 optimum:number:0.5'],
  Mod: ['del ins', 'cite:url dateTime'],
  Object: ['object', 'data:url name type width height'],
  OList: ['ol', 'reversed? start:integer:1 type'],
  OptGroup: ['optgroup', '>select'],
  Option: ['option', '>select'],
  Output: ['output', '>form'],
  Paragraph: ['p', 'align'],
  Picture: ['picture'],
  Pre: ['pre listing xmp'],
  Progress: ['progress', 'value:number max:number:1'],
  Quote: ['blockquote q', 'cite:url'],
  Script: ['script', '>script'],
  Select: ['select', '>select'],
  Slot: ['slot', '>slot'],
  Source: ['source', 'src:url type srcset sizes media width:integer height:integer'],
  Span: ['span'],
  Style: ['style', '>links'],
  Table: ['table', '>tables'],
  TableCaption: ['caption', 'align'],
  TableCell: ['td th', '>tables'],
  TableCol: ['col colgroup', 'span:integer:1 width'],
  TableRow: ['tr', '>tables'],
  TableSection: ['tbody tfoot thead', '>tables'],
  Template: ['template', '>sections'],
  TextArea: ['textarea', '>text-controls'],
  Time: ['time', 'dateTime'],
  Title: ['title', '>sections'],
  Track: ['track', 'src:url kind srclang label default?'],
  UList: ['ul', 'type'],
  Unknown: [''],
  Video: ['video', '>embedded'],
};

/** Those that are HTMLElements and nothing more. */
const PLAIN_TAGS = ` abbr acronym address article aside b bdi bdo big center cite code dd dfn dt em figcaption figure footer \
header hgroup i kbd main mark nav nobr noembed noframes noscript plaintext rb rp rt rtc ruby s samp search section \
small strike strong sub summary sup tt u var wbr `;

/** `SVGNAMEElement` by the NAME of its base. Its tag is NAME with a small first letter. */
const SVG_INTERFACES: Record<string, string> = {
  '': ' Graphics Gradient ClipPath Desc Filter Marker Mask Metadata Pattern Script Stop Style Title ',
  Graphics: ' Geometry TextContent A Defs ForeignObject G Image SVG Switch Symbol Use ',
  Geometry: ' Circle Ellipse Line Path Polygon Polyline Rect ',
  Gradient: ' LinearGradient RadialGradient ',
  TextContent: ' Text TextPath TSpan ',
};

const made = new Map<string, Interface | undefined>([['HTMLElement', HTMLElement as Interface]]);
const foreign = () => require<typeof import('./foreign')>('./foreign');

function subclass(name: string, Base: Interface, reflected?: string): Interface {
  const Made = { [name]: class extends Base {} }[name];
  const behaviour = name === 'SVGScriptElement' ? require<typeof import('./script')>('./script').RUNS : undefined;
  defineElement(Made, reflected, behaviour);
  return Made;
}

function make(name: string): Interface | undefined {
  if (name === 'SVGElement') return foreign().SVGElement;
  const short = name.slice(name.startsWith('SVG') ? 'SVG'.length : 'HTML'.length, -'Element'.length);
  if (name.startsWith('SVG')) {
    const base = Object.keys(SVG_INTERFACES).find((key) => SVG_INTERFACES[key].includes(` ${short} `));
    return base === undefined ? undefined : subclass(name, interfaceNamed(`SVG${base}Element`) as Interface);
  }
  if (!Object.hasOwn(HTML_INTERFACES, short)) return undefined;
  const [, members] = HTML_INTERFACES[short];
  if (members?.[0] !== '>') return subclass(name, HTMLElement as Interface, members);
  return require<Record<string, Interface>>(`page/dom/elements/${members.slice(1)}`)[name];
}

/** `name` starts with `HTML` or `SVG`, and ends with `Element`. */
export function interfaceNamed(name: string): Interface | undefined {
  if (!made.has(name)) made.set(name, make(name));
  return made.get(name);
}

const RESERVED_NAME = /^(annotation-xml|color-profile|font-face(-src|-uri|-format|-name)?|missing-glyph)$/;

export const isCustomName = (name: string): boolean =>
  name.includes('-') && /^[a-z][^A-Z\0\t\n\f\r />]*$/.test(name) && !RESERVED_NAME.test(name);

const namesByTag = new Map<string, string>();
for (const short of Object.keys(HTML_INTERFACES))
  for (const tag of HTML_INTERFACES[short][0].split(' ')) namesByTag.set(tag, short);

export function htmlInterfaceFor(tag: string): Interface {
  const short = namesByTag.get(tag) ?? (PLAIN_TAGS.includes(` ${tag} `) || isCustomName(tag) ? '' : 'Unknown');
  return interfaceNamed(`HTML${short}Element`) as Interface;
}

function interfaceFor(namespace: string | null, tag: string): Interface {
  if (namespace === HTML) return htmlInterfaceFor(tag);
  if (namespace !== SVG) return namespace === MATHML ? foreign().MathMLElement : Element;
  const short = tag === 'svg' ? 'SVG' : tag === 'tspan' ? 'TSpan' : tag[0].toUpperCase() + tag.slice(1);
  return interfaceNamed(`SVG${short}Element`) ?? foreign().SVGElement;
}

/** For C: the prototype of a tag's elements, and the flags that they start with. */
export function describeTag(namespace: string | null, tag: string): [prototype: object, flags: number] {
  const { prototype } = interfaceFor(namespace, tag);
  const { connected, disconnected, attributeChanged, childrenChanged, cloned, activate } = behaviourOf(prototype) ?? {};
  const isHtml = namespace === HTML;
  const flags =
    (connected || disconnected ? WATCH_CONNECTION : 0) |
    (attributeChanged ? WATCH_ATTRIBUTES : 0) |
    (childrenChanged ? WATCH_CHILDREN : 0) |
    (cloned ? WATCH_CLONING : 0) |
    (activate || (isHtml && tag === 'summary') ? ACTIVATES : 0) |
    (isHtml && isCustomName(tag) ? MAY_UPGRADE : 0);
  return [prototype, flags];
}

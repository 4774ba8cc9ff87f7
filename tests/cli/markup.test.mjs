// rondo takes short cuts through plain markup. On seeded random markup, they must give what parse5 alone does.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { defaultTreeAdapter, html, parse, parseFragment } from 'parse5';
import { folderWith, rondo } from './rondo.mjs';

let state = Number(process.env.SEED ?? 1);
function random(bound) {
  state = (Math.imul(state, 1103515245) + 12345) >>> 0;
  return (state >>> 8) % bound;
}
const pick = (list) => list[random(list.length)];

const PLAIN = 'a b i span button div div p h1 h2 ul dl li dd table tbody tr td x-y br hr img input DIV legend summary';
const SPECIAL = 'pre select option svg template form style script textarea nobr caption object frameset';
const CHILDREN = { table: 'tbody', tbody: 'tr', tr: 'td', ul: 'li' };
const ATTRIBUTES = [
  ' a',
  ' A="1&amp;2😀3\r\n"',
  " b='>'",
  ' c=1/',
  ' a=1 a=2',
  ' d = 2',
  '/',
  ' e="x"f',
  ' g=',
  ' é=é',
  ' h=&lt;',
];
const TEXTS = [
  'x y',
  ' ',
  '\n',
  'é😀z',
  '&nbsp;',
  '& ',
  '&amp',
  '<',
  '<!--c-->',
  '<!---->',
  '<!-->',
  '</p>',
  '&copy;',
  '\r\n',
  '\0',
];

function generate(parent, depth) {
  let markup = '';
  for (let count = random(4); count >= 0; count--) {
    if (depth === 0 || random(4) === 0) {
      markup += pick(random(4) ? TEXTS.slice(0, 5) : TEXTS);
      continue;
    }
    const tag = (random(8) && CHILDREN[parent]) || pick((random(15) ? PLAIN : SPECIAL).split(' '));
    markup += `<${tag}${random(5) ? '' : pick(ATTRIBUTES)}>`;
    if (!/^(br|hr|img|input)$/.test(tag)) markup += generate(tag, depth - 1) + (random(20) ? `</${tag}>` : '');
  }
  return markup;
}

/** It takes parse5's own nodes here, and the DOM's in the page. */
function shapeOf(node) {
  const attributes = [...(node.attrs ?? node.attributes ?? [])].map(({ name, value }) => [name, value]);
  const children = [...((node.content ?? node).childNodes ?? [])].map(shapeOf);
  return [
    node.nodeName.toLowerCase(),
    node.data ?? (node.nodeName === '#text' ? node.value : ''),
    attributes,
    children,
  ];
}

test('fragments and documents are parsed as by parse5', () => {
  const contexts = [
    '',
    '',
    '',
    'div',
    'div',
    'p',
    'ul',
    'li',
    'a',
    'h1',
    'table',
    'tbody',
    'tr',
    'td',
    'template',
    'body',
  ];
  const cases = Array.from({ length: 1500 }, () => pick(contexts)).map((name) => [name, generate(name, 1 + random(4))]);
  const program = `${shapeOf}
    for (const [name, markup] of ${JSON.stringify(cases)}) {
      const root = name ? document.createElement(name) : new DOMParser().parseFromString(markup, 'text/html');
      if (name) root.innerHTML = markup;
      console.log(JSON.stringify(shapeOf(root)[3]));
    }`;
  const { stdout, stderr } = rondo(['--host', 'browser', path.join(folderWith({ 'cases.js': program }), 'cases.js')]);
  assert.equal(stderr, '');
  const lines = stdout.split('\n');
  cases.forEach(([name, markup], index) => {
    const root = name ? parseFragment(defaultTreeAdapter.createElement(name, html.NS.HTML, []), markup) : parse(markup);
    assert.equal(lines[index], JSON.stringify(shapeOf(root)[3]), `In <${name}>: ${JSON.stringify(markup)}`);
  });
});

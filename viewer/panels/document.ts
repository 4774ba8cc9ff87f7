/** A page's DOM as a tree, with what has just changed marked. */
import { byId, html, note, reveal, show } from '../elements';
import { clip } from '../labels';
import { countUpTo, type Thread } from '../model';
import type { View } from '../view';
import { words } from '../words';

const KEPT_EVERY = 64;
const MOST_LINES = 400;

/** The markup after each KEPT_EVERY changes, so that no step has far to go. */
const kept = new WeakMap<Thread, string[]>();

function markupAfter(thread: Thread, count: number): string {
  const versions = kept.get(thread) ?? [''];
  kept.set(thread, versions);
  const nearest = Math.min(versions.length - 1, Math.floor(count / KEPT_EVERY));
  let markup = versions[nearest];
  for (let index = nearest * KEPT_EVERY; index < count; index++) {
    const change = thread.dom[index].value;
    if (change)
      markup = markup.slice(0, change.keptAtStart) + change.text + markup.slice(markup.length - change.keptAtEnd);
    if (index + 1 === versions.length * KEPT_EVERY) versions.push(markup);
  }
  return markup;
}

type Line = [depth: number, tag: string, text: string];

/** A parsed document has no window: it runs no script and loads nothing. */
function outline(markup: string): Line[] {
  const lines: Line[] = [];
  const visit = (node: Node, depth: number) => {
    if (node instanceof Text && node.data.trim()) lines.push([depth, '', clip(node.data, 120)]);
    if (!(node instanceof Element) || (node.localName === 'head' && !node.firstElementChild)) return;
    const attributes = [...node.attributes].map(({ name, value }) => ` ${name}="${clip(value, 40)}"`).join('');
    const isCode = node.localName === 'script' || node.localName === 'style';
    const isLeaf = isCode || !node.firstElementChild;
    lines.push([depth, `<${node.localName}${attributes}>`, isCode || !isLeaf ? '' : clip(node.textContent ?? '', 120)]);
    if (!isLeaf) for (const child of node.childNodes) visit(child, depth + 1);
  };
  for (const child of new DOMParser().parseFromString(markup, 'text/html').documentElement.childNodes) visit(child, 0);
  return lines;
}

let drawn = '';

export function drawDocument({ moment }: View): void {
  const { run, index } = moment;
  const [page] = run.threads;
  byId('document-panel').hidden = run.stored.host !== 'browser';
  const count = countUpTo(page.dom, index, ({ at }) => at);
  const countBefore = countUpTo(page.dom, index - 1, ({ at }) => at);
  const key = [run.stored.token, count, countBefore, words().noDocument].join();
  if (key === drawn) return;
  drawn = key;
  if (count === 0) {
    show('document', note(words().noDocument));
    return;
  }

  const lines = outline(markupAfter(page, count));
  const before = countBefore === count ? lines : outline(markupAfter(page, countBefore));
  const isSame = (line: Line | undefined, other: Line | undefined) => line?.join() === other?.join();
  let [start, end] = [0, 0];
  while (start < lines.length && isSame(lines[start], before[start])) start++;
  while (end < Math.min(lines.length, before.length) - start && isSame(lines.at(-1 - end), before.at(-1 - end))) end++;
  const first = start < lines.length ? Math.max(0, start - MOST_LINES / 2) : 0;
  const rows = lines.slice(first, first + MOST_LINES).map(([depth, tag, text], row) => {
    const isChanged = first + row >= start && first + row < lines.length - end;
    const element = html(`div.node${isChanged ? '.changed' : ''}`, {}, html('span.keyword', {}, tag), text);
    element.style.paddingLeft = `${depth + 0.6}em`;
    return element;
  });
  show(
    'document',
    !page.dom[count - 1].value && note(words().documentStopped),
    first > 0 && note(words().earlier(first)),
    ...rows,
    first + rows.length < lines.length && note(words().more(lines.length - first - rows.length)),
  );
  reveal(byId('document'), byId('document').querySelector('.changed'));
}

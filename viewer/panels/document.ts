/** A page's DOM as a tree, with what has just changed marked. */
import { byId, html, note, reveal, show } from '../elements';
import { countUpTo } from '../model';
import { type Row, rowsAfter, withChanges } from '../outline';
import type { View } from '../view';
import { words } from '../words';

/** So many are drawn at first, and each request for more doubles them. */
const FIRST_ROWS = 400;

function drawRow({ depth, tag, text, state, change }: Row): HTMLElement {
  return html(
    `${change === 'removed' ? 'del' : 'div'}.node${change ? `.${change}` : ''}`,
    { style: `padding-left: ${depth + 0.6}em` },
    html('span.keyword', {}, tag),
    text,
    state && html('em.state', {}, state),
  );
}

function drawRows(rows: Row[], first: number, end: number, hasStopped: boolean): void {
  const panel = byId('document');
  const more = (id: string, label: string, from: number, to: number) => {
    const onclick = () => {
      const below = panel.scrollHeight - panel.scrollTop;
      drawRows(rows, Math.max(0, from), to, hasStopped);
      if (from < first) panel.scrollTop = panel.scrollHeight - below;
    };
    return html('button.note', { id, onclick }, label);
  };
  show(
    'document',
    hasStopped && note(words().documentStopped),
    first > 0 && more('rows-above', words().earlier(first), 2 * first - end, end),
    html('div', {}, ...rows.slice(first, end).map(drawRow)),
    end < rows.length && more('rows-below', words().more(rows.length - end), first, 2 * end - first),
  );
}

let drawn: unknown[] = [];

export function drawDocument({ moment }: View): void {
  const { run, index } = moment;
  const [page] = run.threads;
  // A script that leaves its empty page alone has no use for the panel.
  const hasPage = /\.html?$/i.test(run.stored.program) || page.dom.length > 1;
  byId('document-panel').hidden = run.stored.host !== 'browser' || !hasPage;
  const count = countUpTo(page.dom, index, ({ at }) => at);
  const countBefore = countUpTo(page.dom, index - 1, ({ at }) => at);
  const key = [run, count, countBefore, words()];
  if (key.every((part, at) => part === drawn[at])) return;
  drawn = key;
  if (count === 0) {
    show('document', note(words().noDocument));
    return;
  }

  const now = rowsAfter(page, count);
  const rows = countBefore === count ? now : withChanges(now, rowsAfter(page, countBefore));
  const first = Math.max(0, rows.findIndex(({ change }) => change) - FIRST_ROWS / 2);
  drawRows(rows, first, first + FIRST_ROWS, !page.dom[count - 1].value);
  reveal(byId('document'), byId('document').querySelector('.changed, .removed'));
}

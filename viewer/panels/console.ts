/** What has been printed so far, or all that matches a search. Each line leads to the step that printed it. */
import { byId, html, note, reveal, show } from '../elements';
import { kindLabel, orderLabel, threadName, withoutEscapes } from '../labels';
import { countUpTo, type Output, type Run } from '../model';
import { laneOf } from '../moment';
import type { View } from '../view';
import { words } from '../words';

/** So many are in the page at first, and each click on "earlier" adds as many. */
const OUTPUTS_AT_A_TIME = 2000;

/** Keeps its lines from step to step, since there may be thousands. */
class OutputList {
  readonly #lines = html('div');
  readonly #head = html('div.head');
  /** What the lines were made for. */
  #subject: unknown[] = [];
  #outputs: Output[] = [];
  #most = OUTPUTS_AT_A_TIME;
  #first = 0;
  #end = 0;

  constructor(readonly id: string) {}

  #line(view: View, run: Run, { at, sourceAt, text, isError, leftOut }: Output): HTMLElement {
    const { operation, thread } = run.steps[sourceAt];
    return html(
      `button.output${isError ? '.error' : ''}`,
      {
        id: `${this.id}-${at}`,
        'data-lane': laneOf(operation?.queue ?? 'script'),
        onclick: () => view.go(sourceAt, run),
      },
      html('samp', {}, withoutEscapes(text).replace(/\n$/, ''), leftOut > 0 && words().leftOut(leftOut)),
      thread.number > 0 && html('span.tag', {}, threadName(thread)),
      operation && html('span.tag', {}, kindLabel(operation)),
    );
  }

  #showRange(view: View, run: Run, first: number, end: number): void {
    const lines = this.#lines;
    if (first >= this.#end || end <= this.#first) {
      lines.replaceChildren();
      this.#first = this.#end = first;
    }
    for (; this.#first < first; this.#first++) lines.firstChild?.remove();
    for (; this.#end > end; this.#end--) lines.lastChild?.remove();
    while (this.#first > first) lines.prepend(this.#line(view, run, this.#outputs[--this.#first]));
    while (this.#end < end) lines.append(this.#line(view, run, this.#outputs[this.#end++]));
  }

  draw(view: View, run: Run, step: number, title?: string): void {
    const panel = byId(this.id);
    const wanted = byId<HTMLInputElement>('search').value.toLowerCase();
    const subject = [run, wanted, words()];
    const isNew = subject.some((part, index) => part !== this.#subject[index]);
    if (isNew) {
      const matches = ({ text }: Output) => withoutEscapes(text).toLowerCase().includes(wanted);
      this.#outputs = wanted ? run.outputs.filter(matches) : run.outputs;
      [this.#subject, this.#most, this.#first, this.#end] = [subject, OUTPUTS_AT_A_TIME, 0, 0];
      panel.replaceChildren(this.#head, this.#lines);
    }
    const end = wanted ? this.#outputs.length : countUpTo(this.#outputs, step, ({ at }) => at);
    const first = Math.max(0, end - this.#most);
    const hasMoved = isNew || end !== this.#end;
    this.#showRange(view, run, first, end);
    this.#lines.querySelector('.new')?.classList.remove('new');
    document.getElementById(`${this.id}-${step}`)?.classList.add('new');

    const onclick = () => {
      const fromBottom = panel.scrollHeight - panel.scrollTop;
      this.#most += OUTPUTS_AT_A_TIME;
      this.draw(view, run, step, title);
      panel.scrollTop = panel.scrollHeight - fromBottom;
    };
    show(
      this.#head,
      title && html('h3', {}, title),
      wanted ? note(words().found(end)) : end === 0 && note(words().noOutput),
      first > 0 && html('button.note', { id: `${this.id}-earlier`, onclick }, words().earlier(first)),
    );
    if (!hasMoved) return;
    panel.scrollTop = wanted ? 0 : panel.scrollHeight;
    // An error says what it is at its start, and ends in its stack.
    if (!wanted && this.#outputs[end - 1]?.isError) reveal(panel, this.#lines.lastElementChild);
  }
}

const [ownList, otherList] = [new OutputList('console'), new OutputList('other-console')];

/** With two orders, all that the other prints stands beside it. */
export function drawConsole(view: View, runs: Run[]): void {
  const { run, index } = view.moment;
  const other = runs.find((each) => each !== run);
  byId('other-console').hidden = !other;
  byId('search').oninput = () => drawConsole(view, runs);
  byId<HTMLInputElement>('search').placeholder = words().search;
  ownList.draw(view, run, index, other && orderLabel(run, runs));
  if (other) otherList.draw(view, other, other.steps.length, orderLabel(other, runs));
}

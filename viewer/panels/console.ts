/** What has been printed so far. Each line leads to the step that printed it. */
import { byId, html, note, show } from '../elements';
import { kindLabel, withoutEscapes } from '../labels';
import { countUpTo, type Output, type Run } from '../model';
import { laneOf } from '../moment';
import type { View } from '../view';
import { words } from '../words';

const MOST_OUTPUTS = 100;

function line(view: View, run: Run, { at, text, isError, leftOut }: Output): HTMLElement {
  const { operation } = run.steps[at];
  const isCurrent = run === view.moment.run && at === view.moment.index;
  return html(
    `button.output${isError ? '.error' : ''}${isCurrent ? '.new' : ''}`,
    {
      id: run === view.moment.run && `output-${at}`,
      'data-lane': laneOf(operation?.queue ?? 'script'),
      onclick: () => view.go(at, run),
    },
    html('samp', {}, withoutEscapes(text).replace(/\n$/, ''), leftOut > 0 && words().leftOut(leftOut)),
    operation && html('span.tag', {}, kindLabel(operation)),
  );
}

function drawOutputs(id: string, view: View, run: Run, step: number, title?: string): void {
  const count = countUpTo(run.outputs, step, ({ at }) => at);
  const first = Math.max(0, count - MOST_OUTPUTS);
  const earlier = () => view.go(run.outputs[first - 1].at, run);
  show(
    id,
    title && html('h3', {}, title),
    first > 0 && html('button.note', { id: `${id}-earlier`, onclick: earlier }, words().earlier(first)),
    ...run.outputs.slice(first, count).map((output) => line(view, run, output)),
    count === 0 && note(words().noOutput),
  );
  byId(id).scrollTop = byId(id).scrollHeight;
}

/** With two orders, all that the other prints stands beside it. */
export function drawConsole(view: View, runs: Run[]): void {
  const { run, index } = view.moment;
  const other = runs.find((each) => each !== run);
  const title = (each: Run) => (each === runs[0] ? words().failingOrder : words().defaultOrder);
  byId('other-console').hidden = !other;
  drawOutputs('console', view, run, index, other && title(run));
  if (other) drawOutputs('other-console', view, other, other.steps.length, title(other));
}

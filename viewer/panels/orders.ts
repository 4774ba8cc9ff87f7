/** The failing order above the default one, task by task. */
import { byId, html, show } from '../elements';
import { operationLabel, kindLabel, orderLabel, placeLabel, queuedPlace } from '../labels';
import { countUpTo, isTask, type Operation, type Run, type Step } from '../model';
import { laneOf } from '../moment';
import type { View } from '../view';
import { words } from '../words';

const TASKS_BEFORE = 2;
const TASKS_SHOWN = 7;

function outline(run: Run, { kind, thread, subject, stack, value }: Step): string {
  const printed = kind === 'output' ? run.stored.texts[value] : '';
  return [kind, thread.number, subject?.number, stack?.site.start, printed].join();
}

/** The first step at which the two runs do different things. Up to it their steps have the same numbers. */
export function partingStep([failing, other]: Run[]): number {
  const shorter = Math.min(failing.steps.length, other.steps.length) - 1;
  let index = 0;
  while (index < shorter && outline(failing, failing.steps[index]) === outline(other, other.steps[index])) index++;
  return index;
}

const taskLists = new WeakMap<Run, Operation[]>();

function tasksOf(run: Run): Operation[] {
  if (!taskLists.has(run)) taskLists.set(run, run.operations.filter(isTask));
  return taskLists.get(run) as Operation[];
}

/** The position in the list of the task that a step is part of, or leads to. */
function taskAt(run: Run, step: number): number {
  const leads = run.steps[step].kind === 'turn' || run.steps[step].kind === 'wait';
  return countUpTo(tasksOf(run), step, ({ beginAt }) => beginAt) - (leads ? 0 : 1);
}

export function drawOrders(view: View, runs: Run[], parting: number): void {
  byId('orders').hidden = runs.length < 2;
  if (runs.length < 2) return;
  const { run: shown, index } = view.moment;
  const current = taskAt(shown, index);
  const parts = taskAt(runs[0], parting);
  const nearParting = Math.max(0, parts - TASKS_BEFORE);
  const isNear = current >= nearParting && current < nearParting + TASKS_SHOWN;
  const first = isNear ? nearParting : Math.max(0, current - TASKS_BEFORE);

  const cell = (run: Run, order: number, position: number) => {
    const operation = tasksOf(run)[position];
    const classes = `${position < parts ? '.shared' : ''}${position === parts ? '.parting' : ''}`;
    const attributes = operation && {
      id: `order-${order}-${position}`,
      title: operationLabel(operation),
      'data-lane': laneOf(operation.queue),
      'aria-pressed': String(run === shown && position === current),
      onclick: () => view.go(operation.beginAt, run),
    };
    const place = operation && placeLabel(run, queuedPlace(operation));
    const chip =
      operation && html('button.chip', attributes, html('b', {}, kindLabel(operation)), html('small', {}, place));
    return html(`div.cell${classes}`, { 'data-label': order === 0 && words().parting }, chip);
  };
  const row = (run: Run, order: number) => [
    html(
      `button.tab.order${run.stored.status === 0 ? '' : '.failing'}`,
      {
        id: `order-${order}`,
        'aria-pressed': String(run === shown),
        onclick: () => view.go(Math.min(index, parting), run),
      },
      orderLabel(run, runs),
      html('small', {}, words().status(run.stored.status)),
    ),
    ...Array.from({ length: TASKS_SHOWN }, (_, offset) => cell(run, order, first + offset)),
  ];
  show('orders', ...runs.flatMap(row));
}

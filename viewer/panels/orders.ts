/** The failing order above the default one, task by task. */
import { byId, html, show } from '../elements';
import {
  callbackLabel,
  clipMiddle,
  kindLabel,
  orderLabel,
  placeLabel,
  queuedPlace,
  threadName,
  twinLabel,
} from '../labels';
import { countUpTo, isTask, type Operation, type Run, type Step } from '../model';
import { laneOf } from '../moment';
import type { View } from '../view';
import { words } from '../words';

const TASKS_BEFORE = 2;
const TASKS_SHOWN = 7;

function outline(run: Run, { kind, thread, subject, stack, value }: Step): string {
  const printed = kind === 'output' || kind === 'handOn' ? run.stored.texts[value] : '';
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

/** What tells a task from the others, in any order. */
function describe(run: Run, operation: Operation | undefined): string[] {
  if (!operation) return [];
  const { operand, thread, parent, receipt } = operation;
  const from = receipt && parent && parent.thread !== thread ? `${threadName(parent.thread)} → ` : '';
  const threads = run.threads.length > 1 ? from + threadName(thread) : '';
  return [
    `${kindLabel(operation)} ${twinLabel(operation)}`.trim(),
    clipMiddle(operand, 40),
    placeLabel(run, queuedPlace(operation)),
    threads,
  ];
}

/** The position of the first task that differs, and in each order, that of the one which has moved furthest. */
function findMoves(runs: Run[], parting: number): { parts: number; moved: number[] } {
  const nameAt = (run: Run, position: number) => describe(run, tasksOf(run)[position]).join();
  const start = Math.max(0, taskAt(runs[0], parting));
  const find = (run: Run, from: number, isWanted: (position: number) => boolean) =>
    tasksOf(run).findIndex((_, position) => position >= from && isWanted(position));
  const parts = Math.max(
    start,
    find(runs[0], start, (position) => nameAt(runs[0], position) !== nameAt(runs[1], position)),
  );
  const [inFirst, inSecond] = runs.map((run, order) => {
    const wanted = nameAt(runs[1 - order], parts);
    return find(run, parts, (position) => nameAt(run, position) === wanted);
  });
  if (inFirst === parts) return { parts, moved: [-1, -1] };
  const moved = inFirst < 0 || inFirst >= inSecond ? [inFirst, parts] : [parts, inSecond];
  return { parts, moved };
}

const moves = new WeakMap<Run[], ReturnType<typeof findMoves>>();

export function drawOrders(view: View, runs: Run[], parting: number): void {
  byId('orders').hidden = runs.length < 2;
  if (runs.length < 2) return;
  const { run: shown, index } = view.moment;
  const current = taskAt(shown, index);
  const { parts, moved } = moves.get(runs) ?? findMoves(runs, parting);
  moves.set(runs, { parts, moved });
  const nearParting = Math.max(0, parts - TASKS_BEFORE);
  const isNear = current >= nearParting && current < nearParting + TASKS_SHOWN;
  const first = isNear ? nearParting : Math.max(0, current - TASKS_BEFORE);

  const cell = (run: Run, order: number, column: number) => {
    // The task that has moved stays in sight, however far it has gone.
    const skipped = column === TASKS_SHOWN - 1 ? Math.max(0, moved[order] - first - column) : 0;
    const position = first + column + skipped;
    const operation = tasksOf(run)[position];
    const classes = `${position < parts ? '.shared' : ''}${position === parts ? '.parting' : ''}${position === moved[order] ? '.moved' : ''}`;
    const attributes = operation && {
      id: `order-${order}-${position}`,
      title: [...describe(run, operation), callbackLabel(operation)].filter(Boolean).join(' · '),
      'data-lane': laneOf(operation.queue),
      'aria-pressed': String(run === shown && position === current),
      onclick: () => view.go(operation.beginAt, run),
    };
    const [kind, operand, place, threads] = describe(run, operation);
    const details = [operand, place, threads].map((detail) => detail && html('small', {}, html('bdi', {}, detail)));
    const chip = operation && html('button.chip', attributes, html('b', {}, kind), ...details);
    const gap = skipped > 0 && html('span.note', {}, `… ${words().more(skipped)} …`);
    return html(`div.cell${classes}`, { 'data-label': order === 0 && words().parting }, gap, chip);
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
    ...Array.from({ length: TASKS_SHOWN }, (_, column) => cell(run, order, column)),
  ];
  show('orders', ...runs.flatMap(row));
  // On a narrow screen the rows scroll.
  const [strip, chip] = [byId('orders'), byId('orders').querySelector('.chip[aria-pressed=true]')];
  if (chip) strip.scrollLeft += chip.getBoundingClientRect().left - strip.clientWidth * 0.4;
}

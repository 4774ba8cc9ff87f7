/** What is ready to run, what waits outside the thread, and the other threads. */
import { byId, html, reveal, show } from '../elements';
import type { Queue } from '../format';
import {
  callbackLabel,
  operationLabel,
  kindLabel,
  milliseconds,
  operandLabel,
  placeLabel,
  queuedPlace,
  threadName,
  withoutArrow,
} from '../labels';
import { countUpTo, type Operation, originOf, type Run, type Thread } from '../model';
import { type Lane, laneOf, type Waiting } from '../moment';
import type { View } from '../view';
import { words } from '../words';

const LIBUV_LANES: Lane[] = ['ticks', 'microtasks', 'timers', 'io', 'immediates', 'closing', 'messages'];
const BROWSER_LANES: Lane[] = ['microtasks', 'timers', 'input', 'io', 'messages', 'dom', 'frames', 'idle'];
/** The others get a row only if the program uses them. */
const ALWAYS = new Set<Lane | Queue>(['ticks', 'microtasks', 'timers', 'io', 'immediates', 'frames']);
const PLACES = ['timers', 'pool', 'network', 'system', 'messages', 'input', 'dom'] as const;

/** A queue with this many says how many it has. */
const CROWDED = 4;

const usage = new WeakMap<Run, { lanes: Set<Lane>; places: Set<Queue> }>();

function usageOf(run: Run) {
  let used = usage.get(run);
  if (used) return used;
  usage.set(run, (used = { lanes: new Set(), places: new Set() }));
  for (const { operations } of run.threads) {
    for (const operation of operations) {
      used.lanes.add(laneOf(operation.queue));
      if (
        operation.readyAt > operation.queuedAt &&
        !(operation.receipt?.isMessage && operation.originAt <= operation.queuedAt)
      )
        used.places.add(operation.queue);
    }
  }
  return used;
}

function chip(view: View, operation: Operation, isOutside: boolean): HTMLElement {
  const { run, index, step, thread } = view.moment;
  const place = placeLabel(run, queuedPlace(originOf(operation, index)));
  const operand = operandLabel(operation, index);
  const receiver = operation.thread !== thread && words().to(threadName(operation.thread));
  const isNew = step.subject === operation || operation.queuedAt === index || operation.originAt === index;
  const showsKind = laneOf(operation.queue) === 'io' || operation.queue === 'messages';
  return html(
    `button.chip${isOutside ? '.outside' : ''}${isNew ? '.new' : ''}`,
    {
      id: `operation-${operation.thread.number}-${operation.number}`,
      title: [kindLabel(operation), operand, receiver, callbackLabel(operation), place && words().queuedAt(place)]
        .filter(Boolean)
        .join(' · '),
      'aria-pressed': String(view.selected === operation),
      onclick: () => view.select(operation),
    },
    html('b', {}, showsKind ? kindLabel(operation) : withoutArrow(operationLabel(operation))),
    operation.deadline >= 0 && html('time', {}, words().due(milliseconds(operation.deadline))),
    operand && html('small', {}, operand),
    html('small', {}, receiver || place),
    operation.heldAt <= index && html('em', {}, `◆ ${words().held}`),
  );
}

function row(view: View, lane: Lane, key: string, title: string, waiting: Waiting | undefined, isOutside: boolean) {
  const chips = waiting?.operations.map((operation) => chip(view, operation, isOutside)) ?? [];
  const more = (waiting?.count ?? 0) - chips.length;
  const notices = waiting === view.moment.inFlight ? view.moment.notices : 0;
  return html(
    `div.queue${chips.length + notices ? '' : '.vacant'}`,
    { 'data-lane': lane, 'data-queue': key },
    html('h3', {}, title, chips.length >= CROWDED && html('small.count', {}, words().waiting(waiting?.count ?? 0))),
    html(
      'div.chips',
      {},
      ...chips,
      more > 0 && html('span.note', {}, words().more(more)),
      notices > 0 && html('span.note', {}, words().notices(notices)),
    ),
  );
}

function threadRow(view: View, thread: Thread): HTMLElement {
  const { run, index } = view.moment;
  const done = countUpTo(thread.steps, index, (step) => step);
  const operation = run.steps[thread.steps[done - 1]]?.operation;
  const { unborn, waiting, ended } = words().threadStates;
  const isRunning = operation !== undefined && operation.endAt > index;
  const state = done === 0 ? unborn : thread.endAt <= index ? ended : isRunning ? operationLabel(operation) : waiting;
  const onclick = () => view.go(thread.steps[done] ?? thread.steps[done - 1] ?? index);
  return html(
    'div.queue',
    { 'data-lane': isRunning ? laneOf(operation.queue) : 'script', 'data-queue': `thread-${thread.number}` },
    html('h3', {}, threadName(thread)),
    html(
      'div.chips',
      {},
      html('button.chip.outside', { id: `thread-${thread.number}`, onclick }, html('b', {}, state)),
    ),
  );
}

const MOST_THREADS = 8;

export function drawQueues(view: View): void {
  const { run, ready, outside, inFlight, thread } = view.moment;
  const used = usageOf(run);
  const isBrowser = run.stored.host === 'browser';
  const lanes = (isBrowser ? BROWSER_LANES : LIBUV_LANES).filter((lane) => ALWAYS.has(lane) || used.lanes.has(lane));
  show(
    'queues',
    ...lanes.map((lane) => row(view, lane, lane, words().lanes[lane], ready.get(lane), false)),
    html('p.note.instead', {}, words().nothingReady),
  );

  const usual: Queue = isBrowser ? 'network' : 'pool';
  const places = PLACES.filter((queue) => queue === 'timers' || queue === usual || used.places.has(queue));
  const others = run.threads.filter((other) => other !== thread);
  show(
    'outside',
    ...places.map((queue) => row(view, laneOf(queue), queue, words().places[queue], outside.get(queue), true)),
    run.deliveries.length > 0 && row(view, 'messages', 'in-flight', words().inFlight, inFlight, true),
    ...others.slice(0, MOST_THREADS).map((other) => threadRow(view, other)),
    others.length > MOST_THREADS && html('p.note', {}, words().more(others.length - MOST_THREADS)),
    html('p.note.instead', {}, words().nothingOutside),
  );
  const panels = [byId('outside'), byId('queues')];
  for (const panel of panels) panel.classList.remove('tight');
  // Where room is short, the empty rows give theirs to the full ones.
  for (const panel of panels)
    panel.classList.toggle(
      'tight',
      panels.some((each) => each.scrollHeight > each.clientHeight + 1),
    );
  for (const panel of panels) reveal(panel, panel.querySelector('.new'));
}

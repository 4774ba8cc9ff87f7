/** The call stack and the heap, with an arrow for each reference. */
import { byId, html, note, remSize, reveal, show, svg } from '../elements';
import { Tag } from '../format';
import { callbackLabel, frameLabel, kindLabel, placeLabel, placeOf, valueLabel } from '../labels';
import { entryAt, type Frame, type HeapObject, type Site } from '../model';
import { laneOf, type Moment } from '../moment';
import type { View } from '../view';
import { words } from '../words';

const MOST_FRAMES = 12;
const MOST_SUSPENDED = 6;
const MOST_UNREACHED = 6;

/** Arrows cross, so each object and the arrows to it have a colour of their own. */
function colourOf({ number }: HeapObject): string {
  return `--hue: ${(120 + number * 137) % 360}`;
}

class Memory {
  /** The objects to draw, in the order in which they are reached. */
  readonly reached = new Set<HeapObject>();
  readonly arrows: [dot: HTMLElement, target: HeapObject][] = [];
  readonly boxes = new Map<HeapObject, HTMLElement>();

  constructor(readonly moment: Moment) {}

  isAlive(object: HeapObject): boolean {
    return object.contents[0].at <= this.moment.index && this.moment.index < object.goneAt;
  }

  value(value: number): HTMLElement {
    if (value === 0) return html('span.unset', { title: words().notYet }, '—');
    const object = value % 4 === Tag.Object ? this.moment.thread.objects.get(Math.floor(value / 4)) : undefined;
    const label = valueLabel(this.moment, value);
    if (!object || !this.isAlive(object)) {
      return html(`span.value.${['number', 'string', 'call', 'comment'][value % 4]}`, { title: label }, label);
    }
    const dot = html('span.dot', { style: colourOf(object), role: 'img', 'aria-label': `→ ${label}` });
    this.reached.add(object);
    this.arrows.push([dot, object]);
    return dot;
  }

  row(name: Node | string, value: number, isChanged: boolean): HTMLElement {
    return html(`div.row${isChanged ? '.changed' : ''}`, {}, html('span.name', {}, name), this.value(value));
  }

  frame(frame: Frame, site: Site, state: string, verb = '', operand = 0): HTMLElement {
    const { run, index } = this.moment;
    const variables = entryAt(frame.variables, index)?.value ?? [];
    const before = entryAt(frame.variables, index - 1)?.value;
    const rows = (captured: boolean) =>
      variables
        .filter((variable) => variable.captured === captured)
        .map(({ name, value }) =>
          this.row(name, value, !!before && before.find((old) => old.name === name)?.value !== value),
        );
    const [own, captured] = [rows(false), rows(true)];
    const place = site.end ? placeLabel(run, placeOf(site)) : '';
    const label = frameLabel(frame);
    return html(
      `div.box.frame.${state}`,
      {},
      html('header', { title: label }, html('b', {}, label), html('small', {}, place)),
      ...own,
      captured.length > 0 && html('div.caption', {}, words().captured),
      ...captured,
      verb && operand > 0 && this.row(html('span.keyword', {}, verb), operand, state === 'top'),
    );
  }

  object(object: HeapObject, isReached: boolean): void {
    const { index } = this.moment;
    const { title, entries, leftOut } = (entryAt(object.contents, index) ?? object.contents[0]).value;
    const before = entryAt(object.contents, index - 1)?.value.entries;
    const rows = entries.map(([key, value], row) => {
      const name = key % 4 === Tag.Plain ? valueLabel(this.moment, key) : this.value(key);
      return this.row(name, value, !!before && before[row]?.join() !== `${key},${value}`);
    });
    const more = leftOut > 0 && html('div.caption', {}, words().more(leftOut));
    const box = html(
      `div.box.object${isReached ? '' : '.unreached'}${before ? '' : '.new'}`,
      { style: colourOf(object) },
      html('header', {}, html('b', {}, ...title.split(/(?=[A-Z][a-z])/).flatMap((word) => [word, html('wbr')]))),
      ...rows,
      more,
    );
    this.boxes.set(object, box);
  }

  /** Draws what has been reached and is not yet drawn, and what that reaches in turn. */
  objects(isReached: boolean): HTMLElement[] {
    const drawn = this.boxes.size;
    for (const object of this.reached) if (!this.boxes.has(object)) this.object(object, isReached);
    // By age, so that they keep their places from step to step.
    return [...this.boxes]
      .slice(drawn)
      .sort(([a], [b]) => a.number - b.number)
      .map(([, box]) => box);
  }
}

/** The runtime's own function, while it is the one that acts. */
function hostFrame({ step }: Moment): HTMLElement | undefined {
  const { kind, subject, stack, operation } = step;
  let label = '';
  if (kind === 'queue' && subject && subject.queue !== 'microtasks') label = kindLabel(subject);
  else if ((kind === 'output' || kind === 'handOn') && stack) label = 'console';
  else if (!stack && operation && ['begin', 'output', 'handOn', 'queue'].includes(kind))
    label = (!operation.frame && callbackLabel(operation)) || words().runtimeCode;
  return label ? html('div.box.frame.host', {}, html('header', {}, html('b', {}, label))) : undefined;
}

function drawStack(memory: Memory): void {
  const { moment } = memory;
  const { step, thread, index } = moment;
  const frames: HTMLElement[] = [];
  let hidden = 0;
  for (let stack = step.stack; stack; stack = stack.below) {
    const isTop = stack === step.stack;
    const verb = isTop && ['return', 'await', 'yield'].includes(step.kind) ? step.kind : '';
    if (frames.length === MOST_FRAMES) hidden++;
    else frames.push(memory.frame(stack.frame, stack.site, isTop ? 'top' : 'below', verb, step.value));
  }
  const host = hostFrame(moment);
  const isUnknown = moment.isCoarse && step.operation !== undefined;
  const suspended = moment.isCoarse ? [] : thread.suspensions.filter(({ at, goneAt }) => at <= index && index < goneAt);
  byId('stack').dataset.lane = laneOf(step.operation?.queue ?? 'script');
  show(
    'stack',
    host,
    ...frames,
    hidden > 0 && note(words().more(hidden)),
    !host && frames.length === 0 && html('p.note.empty', {}, isUnknown ? words().notRecorded : words().emptyStack),
    suspended.length > 0 && html('h3', {}, words().suspended),
    ...suspended
      .slice(-MOST_SUSPENDED)
      .map(({ frame, site, isYield, value }) => memory.frame(frame, site, 'suspended', isYield ? '' : 'await', value)),
    suspended.length > MOST_SUSPENDED && note(words().more(suspended.length - MOST_SUSPENDED)),
  );
}

function drawHeap(memory: Memory): void {
  const { moment } = memory;
  const reached = memory.objects(true);
  const alive = moment.isCoarse ? [] : [...moment.thread.objects.values()].filter((object) => memory.isAlive(object));
  for (const object of alive.filter((each) => !memory.reached.has(each)).slice(0, MOST_UNREACHED)) {
    memory.reached.add(object);
  }
  const others = memory.objects(false);
  show(
    'heap',
    ...reached,
    others.length > 0 && html('h3', {}, words().heldElsewhere),
    ...others,
    alive.length > memory.boxes.size && note(words().more(alive.length - memory.boxes.size)),
    alive.length === 0 && html('p.note.empty', {}, moment.isCoarse ? words().notRecorded : words().emptyHeap),
  );
}

function drawArrows({ arrows, boxes }: Memory): void {
  const origin = byId('arrows').getBoundingClientRect();
  const rem = remSize();
  const paths = arrows.map(([dot, object], index) => {
    const from = dot.getBoundingClientRect();
    const to = (boxes.get(object) as HTMLElement).getBoundingClientRect();
    const [x, y] = [from.x + from.width / 2 - origin.x, from.y + from.height / 2 - origin.y];
    const endY = to.top + 0.8 * rem - origin.y;
    // From the stack an arrow crosses to the left edge. Within the heap it swings round to the right one.
    const crosses = from.right < to.left;
    const endX = (crosses ? to.left - 1 : to.right + 1) - origin.x;
    const bendX = crosses ? endX - 1.8 * rem : endX + (1.2 + (index % 3) * 0.2) * rem;
    const back = (crosses ? -0.5 : 0.5) * rem;
    return svg(
      'g',
      { class: 'arrow', style: colourOf(object) },
      svg('path', { d: `M${x} ${y}C${crosses ? endX - rem : bendX} ${y} ${bendX} ${endY} ${endX + back} ${endY}` }),
      svg('polygon', { points: `${endX},${endY} ${endX + back},${endY - back / 2} ${endX + back},${endY + back / 2}` }),
    );
  });
  show('arrows', ...paths);
}

export function drawMemory({ moment }: View): void {
  const memory = new Memory(moment);
  drawStack(memory);
  drawHeap(memory);
  const [stack, heap] = [byId('stack'), byId('heap')];
  reveal(stack, stack.querySelector('.changed') ?? stack.firstElementChild?.firstElementChild);
  reveal(heap, heap.querySelector('.changed') ?? [...heap.querySelectorAll('.new')].at(-1));
  stack.onscroll = heap.onscroll = () => drawArrows(memory);
  drawArrows(memory);
}

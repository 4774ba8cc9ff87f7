/** The host's loop as a ring of phases, around the queues that are drained between callbacks. */
import { show, svg } from '../elements';
import type { Phase } from '../format';
import { isTask } from '../model';
import { type Lane, laneOf } from '../moment';
import type { View } from '../view';
import { words } from '../words';

const [LEFT, RIGHT, TOP, BOTTOM] = [96, 424, 16, 124];
const MIDDLE = (TOP + BOTTOM) / 2;
const CENTRE = (LEFT + RIGHT) / 2;
const RADIUS = MIDDLE - TOP;

type Station = [phase: Phase, lane: Lane, x: number, y: number];

/** Clockwise. Node 26 tests whether it is alive at another point than Node 10, but has the same ring. */
const LIBUV: Station[] = [
  ['timers', 'timers', CENTRE - 104, TOP],
  ['pending', 'io', CENTRE, TOP],
  ['poll', 'io', CENTRE + 104, TOP],
  ['check', 'immediates', CENTRE + 60, BOTTOM],
  ['close', 'closing', CENTRE - 60, BOTTOM],
];

const BROWSER: Station[] = [
  ['task', 'timers', CENTRE - 66, TOP],
  ['render', 'frames', CENTRE + 66, TOP],
  ['idle', 'idle', CENTRE + 66, BOTTOM],
  ['poll', 'io', CENTRE - 66, BOTTOM],
];

function pill(label: string, lane: Lane, x: number, y: number, width: number, state: string): SVGElement {
  return svg(
    'g',
    { class: `pill ${state}`, 'data-lane': lane, transform: `translate(${x} ${y})` },
    svg('rect', { x: -width / 2, y: -13, width, height: 26, rx: 13 }),
    svg('text', { y: 4.5 }, label),
  );
}

function arrowhead(x: number, y: number, angle: number): SVGElement {
  return svg('path', { class: 'head', d: 'M-5-5 5 0-5 5z', transform: `translate(${x} ${y}) rotate(${angle})` });
}

export function drawLoop({ moment }: View): void {
  const { step, run } = moment;
  const { host } = run.stored;
  const { phases, lanes, drainRule, waitPhase } = words();
  const isBrowser = host === 'browser';
  const draining =
    step.operation?.queue === 'ticks' || step.operation?.queue === 'microtasks' ? step.operation.queue : undefined;
  const current = step.kind === 'finish' && run.stored.end === 'exit' ? 'exit' : step.phase;
  const state = (phase: Phase) => (phase !== current ? '' : draining ? 'paused' : 'lit');
  const task = step.operation ?? step.subject;
  const laneFor = (phase: Phase) => (phase === current && task && isTask(task) ? laneOf(task.queue) : undefined);
  const drained: Lane[] = isBrowser ? ['microtasks'] : ['ticks', 'microtasks'];
  const side = `a${RADIUS} ${RADIUS} 0 0 1 0`;
  show(
    'loop',
    svg(
      'svg',
      { viewBox: '0 0 436 140', role: 'img', 'aria-label': draining ? lanes[draining] : phases[current] },
      svg('path', {
        class: 'track',
        d: `M${LEFT + RADIUS} ${TOP}H${RIGHT - RADIUS}${side} ${2 * RADIUS}H${LEFT + RADIUS}${side} ${-2 * RADIUS}`,
      }),
      svg('path', { class: 'track spur', d: `M70 ${TOP}H${LEFT + RADIUS}M${LEFT + RADIUS} ${BOTTOM}H70` }),
      arrowhead(RIGHT, MIDDLE, 90),
      arrowhead(LEFT, MIDDLE, -90),
      arrowhead(90, TOP, 0),
      arrowhead(86, BOTTOM, 180),
      pill(phases.script, 'script', 36, TOP, 68, state('script')),
      pill(phases.exit, 'script', 36, BOTTOM, 68, state('exit')),
      ...(isBrowser ? BROWSER : LIBUV).map(([phase, lane, x, y]) =>
        pill(
          isBrowser && phase === 'poll' ? waitPhase : phases[phase],
          laneFor(phase) ?? lane,
          x,
          y,
          isBrowser ? 96 : 80,
          state(phase),
        ),
      ),
      svg('text', { class: 'rule', x: CENTRE, y: MIDDLE - 14 }, drainRule[host]),
      !isBrowser && arrowhead(CENTRE, MIDDLE + 8, 0),
      ...drained.map((lane, index) => {
        const x = CENTRE + (isBrowser ? 0 : index * 132 - 66);
        return pill(lanes[lane], lane, x, MIDDLE + 8, 108, draining === lane ? 'lit' : '');
      }),
    ),
  );
  show('turn', !isBrowser && current !== 'script' && current !== 'exit' && words().turn(step.turn + 1));
}

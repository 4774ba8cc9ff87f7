/** The whole run from left to right: a lane for each thread, coloured by the queue that each step came from. */
import { byId, html, remSize, reveal, show } from '../elements';
import { threadName } from '../labels';
import type { Run, Thread } from '../model';
import { laneOf } from '../moment';

/** In rem. More lanes than fit can be scrolled to. */
const [LANE_HEIGHT, MARGIN] = [1, 0.6];
/** A canvas has a greatest height. */
const MOST_LABELS = 200;

export function markLane({ number }: Thread): void {
  const labels = [...byId('threads').children];
  for (const [index, label] of labels.entries()) label.classList.toggle('current', index === number);
  reveal(byId('lanes'), labels[number]);
}

export function drawTimeline(run: Run): void {
  const isLabelled = run.threads.length > 1 && run.threads.length <= MOST_LABELS;
  show('threads', ...(isLabelled ? run.threads.map((thread) => html('span', {}, threadName(thread))) : []));
  const canvas = byId<HTMLCanvasElement>('timeline');
  const rem = remSize();
  canvas.style.height = `${2 * MARGIN + LANE_HEIGHT * Math.min(run.threads.length, MOST_LABELS)}rem`;
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colours = new Map<string, string>();
  const paint = (name: string) => {
    if (!colours.has(name)) colours.set(name, style.getPropertyValue(`--${name}`));
    context.fillStyle = colours.get(name) as string;
  };

  const top = MARGIN * rem;
  const laneHeight = (height - 2 * top) / run.threads.length;
  const stepWidth = width / run.steps.length;
  const hasGaps = stepWidth >= 3;
  for (const thread of run.threads) {
    const y = top + thread.number * laneHeight;
    const barHeight = Math.max(1, laneHeight - 2);
    paint('border');
    context.fillRect(0, y + barHeight / 2 - 1, width, 2);
    let paintedUpTo = 0;
    for (const index of thread.steps) {
      const { operation, kind } = run.steps[index];
      const x = Math.floor(index * stepWidth) + (hasGaps && kind === 'begin' ? 1 : 0);
      if (!operation || x < paintedUpTo) continue;
      paintedUpTo = Math.max(x + 1, Math.floor((index + 1) * stepWidth));
      paint(laneOf(operation.queue));
      context.fillRect(x, y, paintedUpTo - x, barHeight);
    }
  }

  const centre = (index: number) => (index + 0.5) * stepWidth;
  let markedUpTo = 0;
  for (const { at, isError } of run.outputs) {
    if (centre(at) < markedUpTo && !isError) continue;
    markedUpTo = centre(at) + 1;
    paint(isError ? 'danger' : 'muted');
    context.fillRect(centre(at) - 1, height - top, 2, top * 0.7);
  }
  paint('danger');
  for (const { at } of run.departures) {
    const x = centre(at);
    context.fill(new Path2D(`M${x} 0l${top} ${top}l${-top} ${top}l${-top} ${-top}z`));
  }
  // The slider's ends are the middles of the first and the last step.
  byId('scrub').style.setProperty('--inset', `${stepWidth / 2}px`);
}

/** The chain of jobs that led to the one that was clicked, or else to the one that is running. */
import { byId, html, note, show } from '../elements';
import { callbackLabel, kindLabel, placeLabel, queuedPlace, withoutArrow } from '../labels';
import type { Job } from '../model';
import { laneOf } from '../moment';
import type { View } from '../view';
import { words } from '../words';
import { threadName } from './queues';

const MOST_LINKS = 30;

function link(view: View, job: Job): HTMLElement {
  const { run, step } = view.moment;
  const place = placeLabel(run, queuedPlace(job));
  return html(
    'button.link',
    {
      id: `link-${job.thread.number}-${job.number}`,
      'data-lane': laneOf(job.queue),
      onclick: () => view.go(job.originAt),
    },
    html('span.tag', {}, kindLabel(job)),
    html('b', {}, withoutArrow(callbackLabel(job))),
    job.thread !== step.thread && html('em', {}, threadName(job.thread)),
    html('small', {}, place && words().queuedAt(place)),
  );
}

export function drawChain(view: View): void {
  const { step } = view.moment;
  const links: HTMLElement[] = [];
  let earlier = 0;
  for (let job = view.selected ?? step.job ?? step.subject; job; job = job.parent) {
    if (links.length < MOST_LINKS) links.unshift(link(view, job));
    else earlier++;
  }
  show('chain', earlier > 0 && note(words().earlier(earlier)), ...links, links.length === 0 && note(words().noChain));
  byId('chain').scrollTop = byId('chain').scrollHeight;
}

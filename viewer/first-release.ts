/** Fills in what the first release did not record. */
import { Event, readEvents, type Visitor } from './format';

/** The events after which the program went on. */
const MARKED = new Set([
  Event.Queued,
  Event.Sent,
  Event.Begin,
  Event.End,
  Event.Output,
  Event.Uncaught,
  Event.Enter,
  Event.Statement,
  Event.Return,
  Event.Await,
  Event.Yield,
  Event.Resume,
]);

/** As `readEvents`. Where a microtask names only the last marked event ahead of its queueing, this adds its job. */
export function readEventsWithJobs(bytes: string, visit: Visitor): void {
  const jobsAfter = new Uint32Array(bytes.length);
  let hasJobs = false;
  readEvents(bytes, (event, fields, _count, index) => {
    hasJobs ||= event === Event.Job;
    if (event === Event.Microtask) jobsAfter[index - fields[0]]++;
  });
  if (hasJobs) {
    readEvents(bytes, visit);
    return;
  }

  const threads: { owed: number; queued: number }[] = [];
  let thread = (threads[0] = { owed: 0, queued: 0 });
  readEvents(bytes, (event, fields, count, index) => {
    if (event === Event.Thread) thread = threads[fields[0]] ??= { owed: 0, queued: 0 };
    // As a microtask begins, any others that are owed are those which it queues itself.
    const due = MARKED.has(event) ? thread.owed : Number(event === Event.Microtask && thread.queued === 0);
    for (let i = 0; i < due; i++) visit(Event.Job, [0, 0, 0], 0, index);
    thread.queued += due - Number(event === Event.Microtask);
    thread.owed += jobsAfter[index] - due;
    visit(event, fields, count, index);
  });
}

/** The outline that is nearest to the markup. A parsed document has no window: it runs no script and loads nothing. */
export function outlineOfMarkup(markup: string): string {
  const lines = (node: Node, depth: number): string => {
    if (node instanceof Text && node.data.trim()) return `${depth}"${node.data.trim().replace(/\s+/g, ' ')}\n`;
    if (!(node instanceof Element)) return '';
    const attributes = [...node.attributes].map(({ name, value }) => ` ${name}="${value.replace(/\s/g, ' ')}"`);
    const children = node.localName === 'script' || node.localName === 'style' ? [] : [...node.childNodes];
    return `${depth}<${node.localName}${attributes.join('')}>\n${children.map((child) => lines(child, depth + 1)).join('')}`;
  };
  return lines(new DOMParser().parseFromString(markup, 'text/html').documentElement, 0);
}

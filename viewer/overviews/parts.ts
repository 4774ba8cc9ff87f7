/** What the overviews and the prediction draw alike. */
import { html, sentence } from '../elements';
import {
  operandLabel,
  operationLabel,
  kindLabel,
  placeLabel,
  queuedPlace,
  threadName,
  twinLabel,
  withoutArrow,
  withoutEscapes,
} from '../labels';
import type { Operation, Run } from '../model';
import { laneOf, Moment } from '../moment';
import { whyNext } from '../why';
import { words } from '../words';
import { overviewWords } from './words';

const MOST_WAITING = 4;

export interface Line {
  text: string;
  /** The step that printed its start. */
  at: number;
  operation: Operation | undefined;
}

export function splitLines(text: string): string[] {
  return text ? withoutEscapes(text).replace(/\n$/, '').split('\n') : [];
}

/** Of standard output. */
export function linesOf(run: Run): Line[] {
  const lines: Line[] = [];
  let isOpen = false;
  for (const { at, text, isError, leftOut } of run.outputs) {
    if (isError || !text) continue;
    const parts = splitLines(leftOut ? text + words().leftOut(leftOut) : text);
    if (isOpen) lines[lines.length - 1].text += parts.shift();
    for (const part of parts) lines.push({ text: part, at, operation: run.steps[at].operation });
    isOpen = !leftOut && !text.endsWith('\n');
  }
  return lines;
}

export function kindTag(operation: Operation | undefined): HTMLElement | undefined {
  return operation && html('span.tag', { 'data-lane': laneOf(operation.queue) }, kindLabel(operation));
}

export function taskLabel(run: Run, operation: Operation): HTMLElement {
  const what = operandLabel(operation, operation.beginAt) || withoutArrow(operationLabel(operation));
  const where = [
    twinLabel(operation),
    run.threads.length > 1 && threadName(operation.thread),
    placeLabel(run, queuedPlace(operation)),
  ];
  return html(
    'span.task',
    {},
    kindTag(operation),
    operation.queue !== 'script' && html('code', {}, what === kindLabel(operation) ? '' : what),
    html('small', {}, where.filter(Boolean).join(' · ')),
  );
}

/** The step that decides that this line comes next: the start of its callback, unless that printed the line before. */
export function decidingStep(lines: Line[], row: number): number {
  const { at, operation } = lines[row];
  return !operation || (lines[row - 1]?.at ?? -1) >= operation.beginAt ? at : operation.beginAt;
}

/** Why that is so, and what has to wait for it. */
export function reasonFor(run: Run, lines: Line[], row: number): HTMLElement {
  const moment = new Moment(run, decidingStep(lines, row));
  const waiting = [...moment.ready.values()]
    .flatMap(({ operations }) => operations)
    .sort((one, other) => one.rank - other.rank)
    .slice(0, MOST_WAITING);
  return html(
    'div.reason',
    {},
    html('p', {}, ...sentence(moment.step.kind === 'output' ? overviewWords().stillRunning : whyNext(moment))),
    waiting.length > 0 && html('small', {}, overviewWords().waiting),
    ...waiting.map((operation) => taskLabel(run, operation)),
  );
}

/** An error's name and message. An assertion's goes on after a colon, with the values. */
export function errorLine(text: string): string {
  const lines = splitLines(text).filter((line) => line.trim());
  const first = Math.max(
    0,
    lines.findIndex((line) => /^(Uncaught )?\w*(Error|Exception)\b.*:/.test(line)),
  );
  const stack = lines.findIndex((line, row) => row > first && /^\s+at /.test(line));
  return lines
    .slice(first, lines[first]?.endsWith(':') && stack > 0 ? stack : first + 1)
    .join(' ')
    .trim();
}

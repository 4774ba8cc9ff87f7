/** Finds what is behind each output that the runtime writes: an error that was reported, or another thread's printing. */
import { type Failure, lineSite, type Run, type Site, type Step } from './model';

const FAILURES_KEPT = 16;
const TELLING_LENGTH = 60;

/** Hosts print an error's class in several ways, and its message in one. */
function tellingPart({ text }: Failure): string {
  return text
    .replace(/^\w+: /, '')
    .split('\n')[0]
    .slice(0, TELLING_LENGTH);
}

/** The first line of the program that an error's text names. It is all that is known of a syntax error. */
function siteNamedIn(run: Run, text: string): Site | undefined {
  for (const [, place] of text.slice(0, 2000).matchAll(/(?:^|at |\()((?:file:\/\/)?\/.*?:\d+)/gm)) {
    const site = lineSite(run, place);
    if (site) return site;
  }
  return undefined;
}

export class Outputs {
  /** The oldest first, of those that nothing has printed. */
  #failures: Failure[] = [];
  #thrown: Failure[] = [];
  /** By text, the steps that have handed it on, and how many of them have come out. */
  #handedOn = new Map<string, { steps: number[]; taken: number }>();

  constructor(readonly run: Run) {}

  /** An error that has ended one thread is reported again by its parent, which has only a copy. */
  report(failure: Failure): Failure {
    const original = failure.site ? undefined : this.#failures.find(({ text }) => text === failure.text);
    if (!original) this.#failures = [...this.#failures.slice(1 - FAILURES_KEPT), failure];
    return original ?? failure;
  }

  /** An error that may never reach the host. Only one with a class and a message can be told from other text. */
  expect(failure: Failure): void {
    if (/^\w+: ./.test(failure.text)) this.#thrown = [...this.#thrown.slice(1 - FAILURES_KEPT), failure];
  }

  #takeFailure(text: string): Failure | undefined {
    const position = this.#failures.findLastIndex((failure) => text.includes(tellingPart(failure)));
    if (position >= 0) return this.#failures.splice(position, 1)[0];
    return this.#thrown.findLast((failure) => text.includes(failure.text.slice(0, TELLING_LENGTH)));
  }

  #takeHandedOn(step: Step, text: string): number | undefined {
    const same = this.#handedOn.get(text);
    // From the program's own code, it is a new printing of the same text.
    const isRelayed =
      !step.stack &&
      !step.operation?.frame &&
      this.run.steps[same?.steps[same.taken] ?? -1]?.thread.number > step.thread.number;
    return same && isRelayed ? same.steps[same.taken++] : undefined;
  }

  /** The step that is behind what the step `at` writes. */
  sourceOf(at: number, text: string, isError: boolean): number {
    const step = this.run.steps[at];
    step.failure = isError && !step.stack ? this.#takeFailure(text) : undefined;
    if (step.failure) step.failure.site ??= siteNamedIn(this.run, text);
    return step.failure?.at ?? this.#takeHandedOn(step, text) ?? at;
  }

  /** What the last step points at: the last error that a failed run has printed, or the line at which it was stopped. */
  lastFailure(): Failure | undefined {
    const { steps, outputs, stored } = this.run;
    const last = outputs.at(-1);
    if (stored.status === 0 || !last) return undefined;
    if (stored.end === 'exit') return steps[outputs.findLast(({ at }) => steps[at].failure)?.at ?? -1]?.failure;
    return last.isError ? { text: last.text, at: last.at, site: siteNamedIn(this.run, last.text) } : undefined;
  }

  handOn(sourceAt: number, text: string): void {
    const same = this.#handedOn.get(text) ?? { steps: [], taken: 0 };
    same.steps.push(sourceAt);
    this.#handedOn.set(text, same);
  }
}

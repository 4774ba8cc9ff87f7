/** Turns what the probes have recorded into one thread's frames, values and exceptions. */
import type { Cursor } from './cursor';
import { Exceptions } from './exceptions';
import { ErrorNews, Event, Leaving } from './format';
import {
  type Failure,
  type Frame,
  type History,
  lineSite,
  NEVER,
  type Site,
  type StepKind,
  type Variable,
} from './model';
import type { Outputs } from './outputs';

export class FrameBuilder {
  #frames: Frame[] = [];
  #variables = new Map<number, History<Variable[]>>();
  #exceptions = new Exceptions();
  /** The error that the next statement, which is the head of a `catch`, takes. */
  #caught: number | undefined;

  constructor(
    readonly cursor: Cursor,
    readonly outputs: Outputs,
  ) {}

  /** No exception outlasts its operation, or the recording of statements. */
  endException(): void {
    this.#exceptions.end();
  }

  /** The function starts or goes on. */
  #push(kind: StepKind, frame: Frame, site: Site): void {
    const { cursor } = this;
    const operation = cursor.running.at(-1);
    if (operation && !operation.frame) Object.assign(operation, { frame, resumes: frame.suspension?.site });
    this.#exceptions.end();
    this.#endSuspension(frame);
    cursor.stack = { frame, site, below: cursor.stack };
    if (cursor.beginning) cursor.showBeginning();
    else cursor.step(kind);
  }

  #endSuspension(frame: Frame): void {
    if (frame.suspension) frame.suspension.goneAt = this.cursor.next;
    frame.suspension = undefined;
  }

  #move(kind: StepKind, [start, end, value]: number[]): void {
    const { cursor } = this;
    if (!cursor.stack) return;
    const { frame, below } = cursor.stack;
    frame.returned ||= kind === 'return';
    // The end of a file's top level is no place in it, and nor is a package's part of a bundle.
    cursor.lastSite = end === 0 ? undefined : { file: frame.site.file, start, end };
    cursor.stack = { frame, site: cursor.lastSite ?? frame.site, below };
    const caught = this.#caught;
    this.#caught = undefined;
    if (!cursor.lastSite) return;
    this.#exceptions.end();
    const step = caught === undefined ? cursor.step(kind, undefined, value) : cursor.step('catch', undefined, caught);
    if (kind === 'return') cursor.returning = step;
  }

  #suspend(isYield: boolean, value = 0): void {
    const { cursor } = this;
    if (!cursor.stack) return;
    const { frame, site, below } = cursor.stack;
    cursor.stack = below;
    cursor.returning = undefined;
    frame.hasYielded ||= isYield;
    frame.suspension = { frame, site, isYield, value, at: cursor.next, goneAt: NEVER };
    cursor.thread.suspensions.push(frame.suspension);
  }

  #leave(frame: Frame, leaving: Leaving): void {
    const { cursor } = this;
    const operation = cursor.running.at(-1);
    const { suspension } = frame;
    const throws = leaving === Leaving.Unknown ? !frame.returned && !frame.hasYielded : leaving === Leaving.ByException;
    // The awaited promise was rejected, and nothing caught that.
    if (throws && suspension && operation?.queue === 'microtasks' && !operation.frame && !this.#exceptions.isFlying())
      this.#push('resume', frame, suspension.site);
    this.#endSuspension(frame);
    if (cursor.stack?.frame !== frame) return;
    const hasJustReturned = cursor.returning?.stack?.frame === frame;
    cursor.returning = undefined;
    if (throws) {
      this.#raise(frame.putOffError ?? 0);
      cursor.lastSite = cursor.stack.site;
      cursor.step('throw');
    } else if (!frame.returned) {
      cursor.step('close');
    } else if (frame.putOffReturn && !hasJustReturned) {
      cursor.stack = frame.putOffReturn.stack ?? cursor.stack;
      cursor.step('return', undefined, frame.putOffReturn.value);
    }
    cursor.stack = cursor.stack.below;
  }

  /** An exception has shown itself. Unless it is known to be under way, the top frame's statement has thrown it. */
  #raise(number: number): void {
    const { cursor } = this;
    if (this.#exceptions.isFlying(number) || !cursor.stack) return;
    const goesOn = number > 0 && cursor.stack.frame.putOffError === number;
    const step = goesOn ? undefined : cursor.step('raise');
    this.#exceptions.begin(step, cursor.lastAt, goesOn ? number : 0);
  }

  #noteError([news, text, number, place]: number[]): void {
    const { cursor } = this;
    const exceptions = this.#exceptions;
    cursor.showBeginning();
    if (news === ErrorNews.Unhandled) {
      this.#report('unhandled', text, number, place);
    } else if (news === ErrorNews.Rejects) {
      const wasThrown = exceptions.isFlying(number);
      exceptions.identify(number, text);
      exceptions.end();
      // A rejection that only travels down a chain shows in the microtasks that carry it.
      const isNew = !wasThrown && (cursor.stack || exceptions.originOf(number) === undefined);
      if (wasThrown || isNew) cursor.step('reject', undefined, text);
      if (isNew) exceptions.originate(number, cursor.lastAt);
      // A framework may take it, and print it later.
      if (wasThrown || isNew) this.outputs.expect(this.#failureOf(text, number, 0));
    } else if (news === ErrorNews.Thrown) {
      exceptions.begin(cursor.step('raise', undefined, text), cursor.lastAt, number);
      exceptions.originate(number, cursor.lastAt);
      this.outputs.expect(this.#failureOf(text, number, 0));
    } else if (cursor.stack) {
      this.#raise(number);
      exceptions.identify(number, text);
      cursor.stack.frame.putOffError = news === ErrorNews.Passes ? number : undefined;
      if (news === ErrorNews.Caught) this.#caught = text;
    }
  }

  #failureOf(text: number, number: number, place: number): Failure {
    const { cursor } = this;
    const { run } = cursor;
    const at = this.#exceptions.originOf(number);
    const site = run.steps[at ?? -1]?.stack?.site ?? lineSite(run, run.stored.texts[place]);
    return { text: run.stored.texts[text], at: at ?? cursor.lastAt, site };
  }

  /** An error has reached the host. */
  #report(kind: StepKind, text: number, number: number, place: number): void {
    const { cursor } = this;
    this.#exceptions.identify(number, text);
    const step = cursor.step(kind, undefined, text);
    const failure = this.#failureOf(text, number, place);
    step.failure = this.outputs.report(failure);
    this.#exceptions.end();
    cursor.rejecter = cursor.run.steps[failure.at].operation ?? cursor.lastOperation;
  }

  /** A frame's first variables come ahead of the frame. */
  #variablesOf(frame: number): History<Variable[]> {
    const history = this.#variables.get(frame) ?? [];
    this.#variables.set(frame, history);
    return history;
  }

  #addVariables(fields: number[], count: number): void {
    const { cursor } = this;
    const variables = new Map<string, Variable>();
    for (let i = 1; i < count; ) {
      for (const label of cursor.run.stored.texts[fields[i++]].split(' ')) {
        const name = label.replace('^', '');
        variables.set(name, { name, value: fields[i++], captured: name !== label });
      }
    }
    this.#variablesOf(fields[0]).push({ at: cursor.next, value: [...variables.values()] });
  }

  #addObject(fields: number[], count: number): void {
    const { cursor } = this;
    const [number, title, leftOut] = fields;
    const object = cursor.thread.objects.get(number) ?? { number, contents: [], goneAt: NEVER };
    cursor.thread.objects.set(number, object);
    const entries: [number, number][] = [];
    for (let i = 3; i < count; i += 2) entries.push([fields[i], fields[i + 1]]);
    object.contents.push({ at: cursor.next, value: { title: cursor.run.stored.texts[title], entries, leftOut } });
  }

  add(event: Event, fields: number[], count: number): void {
    const { cursor } = this;
    const { run, thread } = cursor;
    const { texts } = run.stored;
    switch (event) {
      case Event.Error:
        this.#noteError(fields);
        break;
      case Event.Uncaught:
        cursor.showBeginning();
        // The top level of a script that has thrown is still held by a variable of the global scope.
        if (cursor.stack && !cursor.stack.below && cursor.stack.frame.site.end === 0)
          this.#leave(cursor.stack.frame, Leaving.ByException);
        this.#report('uncaught', fields[0], fields[1], fields[2]);
        break;
      case Event.Enter: {
        const site = { file: run.numberedFiles[fields[0]], start: fields[1], end: fields[2] };
        const variables = this.#variablesOf(this.#frames.length);
        const frame = { name: texts[fields[3]], site, end: fields[4], variables, returned: false };
        this.#frames.push(frame);
        this.#push('call', frame, site);
        break;
      }
      case Event.Statement:
        this.#move('statement', fields);
        break;
      case Event.Return:
        this.#move('return', fields);
        break;
      case Event.Await:
      case Event.Yield:
        this.#move(event === Event.Await ? 'await' : 'yield', fields);
        this.#suspend(event === Event.Yield, fields[2]);
        break;
      case Event.Resume: {
        const frame = this.#frames[fields[0]];
        this.#push('resume', frame, frame.suspension?.site ?? frame.site);
        break;
      }
      case Event.SetAside:
        if (cursor.stack?.frame.site.end === 0) cursor.stack = cursor.stack.below;
        else this.#suspend(false);
        break;
      case Event.Leave:
        this.#leave(this.#frames[fields[0]], fields[1]);
        break;
      case Event.Variables:
        this.#addVariables(fields, count);
        break;
      case Event.Object:
        this.#addObject(fields, count);
        break;
      case Event.Freed: {
        const object = thread.objects.get(fields[0]);
        if (object) object.goneAt = cursor.next;
        break;
      }
    }
  }
}

/** Which step is shown, and the ways to move to another. */
import { inAddress, noteInAddress } from './address';
import { byId, html, label, reveal, sentence, show } from './elements';
import { departureLabel, kindLabel, milliseconds, threadName } from './labels';
import { countUpTo, type Operation, type Run } from './model';
import { laneOf, Moment } from './moment';
import { drawChain } from './panels/chain';
import { drawConsole } from './panels/console';
import { drawDocument } from './panels/document';
import { drawLoop } from './panels/loop';
import { drawMemory } from './panels/memory';
import { drawOrders, partingStep } from './panels/orders';
import { drawQueues } from './panels/queues';
import { drawSource, showProgram } from './panels/source';
import { drawTimeline, markLane } from './panels/timeline';
import type { Editor, View } from './view';
import { whyNext } from './why';
import { type Words, words } from './words';

/** At normal speed, in milliseconds. */
const STEP_TIME = 1200;

export class Stepper implements View {
  moment!: Moment;
  selected: Operation | undefined;
  /** One run, or an order and the default one. Empty while something else is shown. */
  #runs: Run[] = [];
  #parting = 0;
  #player: number | undefined;

  constructor(readonly editor?: Editor) {
    this.#listen();
  }

  /** Shows the step that the address names, or else the one where the runs part. */
  open(runs: Run[]): void {
    if (runs[0] !== this.#runs[0]) this.#play(false);
    this.#runs = runs;
    this.#parting = runs.length > 1 ? partingStep(runs) : 0;
    const run = (inAddress('order') === 'default' && runs[1]) || runs[0];
    const step = Number.parseInt(inAddress('step') ?? '', 10);
    this.#drawControls();
    drawTimeline(run);
    this.#show(Number.isNaN(step) ? this.#parting : step - 1, run);
  }

  /** Makes way for an overview, and leaves only the source, with no step marked. */
  rest(run: Run | undefined): void {
    this.#play(false);
    this.#runs = [];
    show('notice');
    showProgram(run, this.editor);
  }

  go(step: number, run = this.moment.run): void {
    this.#play(false);
    if (run !== this.moment.run) drawTimeline(run);
    this.#show(step, run);
  }

  select(operation: Operation): void {
    this.#play(false);
    this.selected = this.selected === operation ? undefined : operation;
    this.#draw();
  }

  #show(step: number, run = this.moment.run): void {
    this.moment = new Moment(run, Math.max(0, Math.min(step, run.steps.length - 1)));
    this.selected = undefined;
    this.#draw();
    noteInAddress({ step: this.moment.index + 1, order: run === this.#runs[0] ? undefined : 'default' });
  }

  #goByTask(direction: 1 | -1): void {
    const { run, index } = this.moment;
    const begun = countUpTo(run.operations, direction > 0 ? index : index - 1, ({ beginAt }) => beginAt);
    this.go(
      direction > 0 ? (run.operations[begun]?.beginAt ?? run.steps.length) : (run.operations[begun - 1]?.beginAt ?? 0),
    );
  }

  #play(isOn: boolean): void {
    clearInterval(this.#player);
    this.#player = undefined;
    const isAtEnd = () => this.moment.index === this.moment.run.steps.length - 1;
    if (isOn) {
      if (isAtEnd()) this.#show(0);
      const advance = () => {
        this.#show(this.moment.index + 1);
        if (isAtEnd()) this.#play(false);
      };
      this.#player = setInterval(advance, STEP_TIME / Number(byId<HTMLSelectElement>('speed').value));
    }
    byId('play').dataset.playing = String(isOn);
    label('play', words().controls[isOn ? 'pause' : 'play']);
  }

  #listen(): void {
    const moves = {
      first: () => this.go(0),
      previousTask: () => this.#goByTask(-1),
      previous: () => this.go(this.moment.index - 1),
      next: () => this.go(this.moment.index + 1),
      nextTask: () => this.#goByTask(1),
      last: () => this.go(this.moment.run.steps.length),
    };
    const togglePlay = () => this.#play(this.#player === undefined);
    for (const [id, move] of Object.entries(moves)) byId(id).onclick = move;
    byId('play').onclick = togglePlay;
    byId('speed').onchange = () => this.#play(this.#player !== undefined);
    byId('scrub').oninput = () => this.go(byId<HTMLInputElement>('scrub').valueAsNumber);
    for (const tab of byId('panes').querySelectorAll('button')) {
      tab.onclick = () => {
        document.body.dataset.pane = tab.value;
        this.#draw();
      };
    }
    addEventListener('resize', () => {
      if (this.#runs.length === 0) return;
      drawTimeline(this.moment.run);
      this.#draw();
    });
    // The keys do what the footer says whichever button was clicked last. Enter presses a button.
    const actionOf = ({ key, shiftKey, altKey, ctrlKey, metaKey, target }: KeyboardEvent) => {
      const isIn = (selector: string) => target instanceof Element && target.matches(selector);
      if (this.#runs.length === 0 || altKey || ctrlKey || metaKey || isIn('#search, #editor *')) return false;
      const usesUpAndDown = isIn('select, .scroll');
      const keys: Record<string, (() => void) | false> = {
        ArrowLeft: shiftKey ? moves.previousTask : moves.previous,
        ArrowRight: shiftKey ? moves.nextTask : moves.next,
        ArrowUp: !usesUpAndDown && moves.previousTask,
        ArrowDown: !usesUpAndDown && moves.nextTask,
        Home: moves.first,
        End: moves.last,
        ' ': togglePlay,
      };
      return keys[key];
    };
    addEventListener('keydown', (event) => {
      const action = actionOf(event);
      if (!action) return;
      event.preventDefault();
      action();
    });
    // Firefox presses a button when Space comes up.
    addEventListener('keyup', (event) => actionOf(event) && event.preventDefault());
    // It also moves a closed list's choice with the arrows, whatever a listener says.
    addEventListener('pointerdown', ({ target }) => {
      if (target instanceof HTMLSelectElement) target.addEventListener('change', () => target.blur(), { once: true });
    });
  }

  #drawControls(): void {
    const { controls } = words();
    show('keys', controls.keys);
    for (const id of ['first', 'previousTask', 'previous', 'next', 'nextTask', 'last', 'speed'] as const) {
      label(id, controls[id]);
    }
    label('play', this.#player === undefined ? controls.play : controls.pause);
    label('scrub', controls.timeline);
  }

  #drawSentence(): void {
    const { moment } = this;
    const { run, step, index } = moment;
    const operation = step.operation ?? step.subject;
    const isFailure = !!step.failure || (step.kind === 'finish' && run.stored.status !== 0);
    byId('why-bar').dataset.lane = isFailure ? 'failure' : laneOf(operation?.queue ?? 'script');
    show('running', step.operation ? kindLabel(step.operation) : words().titles.loop);
    show('why', ...sentence(whyNext(moment)));

    const { maxSteps } = run.stored;
    const isCoarse = run.threads.some(({ coarseAt }) => coarseAt < run.steps.length);
    const notices = [
      isCoarse && (maxSteps ? words().coarse(maxSteps) : words().byTask),
      run.stored.cutShort && words().cutShort,
    ];
    show('notice', notices.filter(Boolean).join(' '));
    const departure = (at: number, text: string, number: number) =>
      html(
        'button.departure',
        { id: `departure-${number}`, 'aria-pressed': String(at === index), onclick: () => this.go(at) },
        html('b', {}, `◆ ${words().departureTitle}`),
        text,
      );
    show('departures', ...run.departures.map((each, number) => departure(each.at, departureLabel(run, each), number)));
    reveal(byId('departures'), document.querySelector('.departure[aria-pressed=true]'));
  }

  #draw(): void {
    const { run, step, index, thread } = this.moment;
    const focused = document.activeElement?.id;
    this.#drawSentence();
    drawOrders(this, this.#runs, this.#parting);
    drawDocument(this);
    drawConsole(this, this.#runs);
    drawLoop(this);
    drawQueues(this);
    drawChain(this);
    drawSource(this);
    drawMemory(this);
    show('thread', run.threads.length > 1 && threadName(thread));
    markLane(thread);
    for (const tab of byId('panes').querySelectorAll('button')) {
      tab.textContent = words().panes[tab.value as keyof Words['panes']];
      tab.ariaPressed = String(tab.value === document.body.dataset.pane);
    }
    show('clock', milliseconds(step.time));
    const position = words().step(index + 1, run.steps.length);
    show('position', position);
    const scrub = byId<HTMLInputElement>('scrub');
    scrub.max = String(run.steps.length - 1);
    scrub.valueAsNumber = index;
    scrub.setAttribute('aria-valuetext', position);
    // Panels are made anew, which would send a keyboard's user back to the top of the page.
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

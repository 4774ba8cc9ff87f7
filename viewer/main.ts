/** The page: which step is shown, and the ways to move to another. */
import { buildRun } from './build-run';
import { byId, html, sentence, show } from './elements';
import { type StoredTrace, VERSION } from './format';
import { baseName, kindLabel, milliseconds } from './labels';
import { countUpTo, type Operation, type Run } from './model';
import { laneOf, Moment } from './moment';
import { drawChain } from './panels/chain';
import { drawConsole } from './panels/console';
import { drawDocument } from './panels/document';
import { drawLoop } from './panels/loop';
import { drawMemory } from './panels/memory';
import { drawOrders, partingStep } from './panels/orders';
import { drawQueues, threadName } from './panels/queues';
import { drawSource } from './panels/source';
import { drawTimeline } from './panels/timeline';
import type { View } from './view';
import { whyNext } from './why';
import { browserLanguage, type Words, words } from './words';

/** At normal speed, in milliseconds. */
const STEP_TIME = 1200;

const root = document.documentElement;

class Page implements View {
  moment: Moment;
  selected: Operation | undefined;
  readonly #runs: Run[];
  readonly #parting: number;
  /** What the address says after its `#`. */
  #address = new URLSearchParams();
  #player: number | undefined;
  #addressTimer: number | undefined;

  constructor(runs: Run[]) {
    this.#runs = runs;
    this.#parting = runs.length > 1 ? partingStep(runs) : 0;
    this.moment = new Moment(runs[0], 0);
    this.#listen();
    this.#readAddress();
  }

  go(step: number, run = this.moment.run): void {
    const isOtherRun = run !== this.moment.run;
    this.moment = new Moment(run, Math.max(0, Math.min(step, run.steps.length - 1)));
    this.selected = undefined;
    if (isOtherRun) drawTimeline(run);
    this.#draw();
    // Browsers refuse to change the address many times a second.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.#writeAddress(), 50);
  }

  select(operation: Operation): void {
    this.selected = this.selected === operation ? undefined : operation;
    this.#draw();
  }

  #readAddress(): void {
    const address = (this.#address = new URLSearchParams(location.hash.slice(1)));
    root.lang = address.get('lang') ?? browserLanguage();
    root.dataset.theme =
      address.get('theme') ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
    const run = (address.get('order') === 'default' && this.#runs[1]) || this.#runs[0];
    const step = Number.parseInt(address.get('step') ?? '', 10);
    this.#drawFixedText();
    drawTimeline(run);
    this.go(Number.isNaN(step) ? this.#parting : step - 1, run);
  }

  #writeAddress(): void {
    const address = this.#address;
    address.set('step', String(this.moment.index + 1));
    if (this.moment.run === this.#runs[0]) address.delete('order');
    else address.set('order', 'default');
    history.replaceState(null, '', `#${address}`);
  }

  #choose(setting: 'lang' | 'theme', value: string): void {
    this.#address.set(setting, value);
    this.#writeAddress();
    this.#readAddress();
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
      if (isAtEnd()) this.go(0);
      const advance = () => {
        this.go(this.moment.index + 1);
        if (isAtEnd()) this.#play(false);
      };
      this.#player = setInterval(advance, STEP_TIME / Number(byId<HTMLSelectElement>('speed').value));
    }
    byId('play').dataset.playing = String(isOn);
    this.#label('play', words().controls[isOn ? 'pause' : 'play']);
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
    const stopAnd = (move: () => void) => {
      this.#play(false);
      move();
    };
    const togglePlay = () => this.#play(this.#player === undefined);
    for (const [id, move] of Object.entries(moves)) byId(id).onclick = () => stopAnd(move);
    byId('play').onclick = togglePlay;
    byId('speed').onchange = () => this.#play(this.#player !== undefined);
    byId('scrub').oninput = () => stopAnd(() => this.go(byId<HTMLInputElement>('scrub').valueAsNumber));
    byId('language').onclick = () => this.#choose('lang', root.lang === 'zh' ? 'en' : 'zh');
    byId('theme').onclick = () => this.#choose('theme', root.dataset.theme === 'dark' ? 'light' : 'dark');
    addEventListener('hashchange', () => this.#readAddress());
    addEventListener('resize', () => {
      drawTimeline(this.moment.run);
      this.#draw();
    });
    addEventListener('keydown', (event) => {
      const { key, shiftKey, target } = event;
      if (event.altKey || event.ctrlKey || event.metaKey || target instanceof HTMLSelectElement) return;
      // Up and down scroll a panel that has the focus.
      const isInPanel = target instanceof Element && target.closest('main') !== null;
      const keys: Record<string, (() => void) | false> = {
        ArrowLeft: shiftKey ? moves.previousTask : moves.previous,
        ArrowRight: shiftKey ? moves.nextTask : moves.next,
        ArrowUp: !isInPanel && moves.previousTask,
        ArrowDown: !isInPanel && moves.nextTask,
        Home: moves.first,
        End: moves.last,
      };
      const move = keys[key];
      if (move) stopAnd(move);
      else if (key === ' ' && !(target instanceof HTMLButtonElement)) togglePlay();
      else return;
      event.preventDefault();
    });
  }

  #label(id: string, text: string): void {
    byId(id).title = text;
    byId(id).setAttribute('aria-label', text);
  }

  #drawFixedText(): void {
    const { titles, controls, hosts, worlds, otherLanguage, theme } = words();
    const { program, host, world } = this.#runs[0].stored;
    document.title = `${baseName(program)} · rondo`;
    show('program', baseName(program));
    show('host', `${hosts[host]} · ${worlds[world]}`);
    show('language', otherLanguage);
    show('keys', controls.keys);
    for (const heading of document.querySelectorAll<HTMLElement>('[data-title]')) {
      heading.textContent = titles[heading.dataset.title as keyof Words['titles']];
    }
    for (const id of ['first', 'previousTask', 'previous', 'next', 'nextTask', 'last', 'speed'] as const) {
      this.#label(id, controls[id]);
    }
    this.#label('play', this.#player === undefined ? controls.play : controls.pause);
    this.#label('scrub', controls.timeline);
    this.#label('theme', theme);
  }

  #drawSentence(): void {
    const { moment } = this;
    const { run, step, index } = moment;
    const operation = step.operation ?? step.subject;
    const isFailure = step.kind === 'uncaught' || (step.kind === 'finish' && run.stored.status !== 0);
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
    show('departures', ...run.departures.map((each, number) => departure(each.at, words().departure(each), number)));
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

const trace: StoredTrace = JSON.parse(byId('trace').textContent ?? '');
if (trace.version > VERSION) show('why', words().newerFormat(trace.version));
else new Page(trace.runs.map(buildRun));

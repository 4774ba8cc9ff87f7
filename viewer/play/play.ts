/** A program with its lesson, on any host, in any of four views. */
import { followAddress, inAddress, navigate, noteInAddress } from '../address';
import { byId, type Child, html, note, sentence, show } from '../elements';
import type { Run } from '../model';
import type { Host } from '../overviews/format';
import { buildTrace, type Trace, Viewer } from '../viewer';
import { words } from '../words';
import type { CodeEditor } from './editor';
import { keyOf, type PlayData, type Program, type Request, type Result } from './format';
import { isLesson, lessonOf } from './lessons';
import { Prediction } from './predict';
import { playWords } from './words';

const HOSTS: Host[] = ['node', 'node10', 'browser'];
const VIEWS = ['trace', 'predict', 'map', 'compare'] as const;
/** In milliseconds: the pause in typing after which the program runs, and the wait after which the page says so. */
const [PAUSE, PATIENCE] = [80, 250];

/** What differs between a served page and an exported one. */
export interface Backend {
  editor?: CodeEditor;
  open(name: string): void;
  run(request: Request, signal: AbortSignal): Promise<Result>;
}

type Shown = Trace | { problem: string };

export class Play {
  readonly #viewer: Viewer;
  #program!: Program;
  #source = '';
  /** For this program and this source, by the keys of their requests. */
  #results = new Map<string, Promise<Shown>>();
  #requests = new AbortController();
  #predictions = new WeakMap<Run, Prediction>();
  #draws = 0;
  #pause: number | undefined;
  /** What the bar was drawn for. */
  #barState = '';

  constructor(
    readonly data: PlayData,
    readonly backend: Backend,
  ) {
    document.body.classList.add('play');
    byId('program').before(html('nav', { id: 'programs' }));
    byId('runs').before(html('nav', { id: 'hosts' }), html('nav', { id: 'views' }));
    byId('top').after(html('details', { id: 'lesson' }));
    // A phone has room for the lesson or for the steps.
    byId('buttons').addEventListener(
      'click',
      () => byId('panes').offsetParent && byId('lesson').removeAttribute('open'),
    );
    byId('files').after(html('span', { id: 'edits' }));
    this.#viewer = new Viewer(backend.editor);
    if (backend.editor) backend.editor.onEdit = (source) => this.#edit(source);
    followAddress(() => this.#draw());
  }

  get #isPage(): boolean {
    return /\.html?$/i.test(this.#program.file);
  }

  get #host(): Host {
    return HOSTS.find((host) => host === inAddress('host') && !this.#isPage) ?? this.#program.host;
  }

  get #view(): (typeof VIEWS)[number] {
    return VIEWS.find((view) => view === inAddress('view') && !(view === 'compare' && this.#isPage)) ?? 'trace';
  }

  /** Edits last as long as the tab, unless the file changes under them. */
  get #draftKey(): string {
    return `${this.#program.path}\n${this.#program.source}`;
  }

  #setSource(source: string): void {
    this.#source = source;
    this.#requests.abort();
    this.#requests = new AbortController();
    this.#results.clear();
    this.#draws++;
  }

  #edit(source: string): void {
    this.#setSource(source);
    try {
      sessionStorage.setItem(this.#draftKey, source);
    } catch {
      // There is no room, so a reload will lose the edit.
    }
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      // The last step has all of the output.
      noteInAddress({ run: undefined, order: undefined, step: Number.MAX_SAFE_INTEGER });
      this.#draw();
    }, PAUSE);
  }

  #get(view: Request['view']): Promise<Shown> {
    const request = { name: this.#program.name, view, host: this.#host, source: this.#source };
    const key = keyOf(request);
    if (!this.#results.has(key)) {
      const build = (result: Result) => ('problem' in result ? result : buildTrace(result));
      this.#results.set(key, this.backend.run(request, this.#requests.signal).then(build));
    }
    return this.#results.get(key) as Promise<Shown>;
  }

  async #draw(): Promise<void> {
    clearTimeout(this.#pause);
    const { programs, name = inAddress('lesson') } = this.data;
    const program = programs.find((each) => each.name === name) ?? programs[0];
    if (program !== this.#program) {
      this.#program = program;
      byId('lesson').setAttribute('open', '');
      const { editor } = this.backend;
      this.#setSource(
        editor?.open(program, sessionStorage.getItem(this.#draftKey) ?? program.source) ?? program.source,
      );
    }
    const draw = ++this.#draws;
    const view = this.#view;
    // After a mere edit the bar stays, or else a click that has begun on it would be lost.
    const barState = [program.name, this.#host, view, document.documentElement.lang].join();
    if (barState !== this.#barState) this.#drawBar();
    this.#barState = barState;
    this.#drawEdits();
    const waiting = setTimeout(() => draw === this.#draws && this.#setBusy(true), PATIENCE);
    const shown = await this.#get(view === 'predict' ? 'trace' : view);
    clearTimeout(waiting);
    if (draw !== this.#draws) return;
    this.#setBusy(false);
    if ('problem' in shown) {
      this.#results.clear();
      const problem = html('samp.error', { id: 'problem', role: 'alert' }, shown.problem);
      this.#viewer.showOverview(undefined, () => show('overview', problem));
    } else if (view === 'predict') {
      const [run] = shown.runs;
      const prediction = this.#predictions.get(run) ?? new Prediction(run, () => this.#otherOrders());
      this.#predictions.set(run, prediction);
      this.#viewer.showOverview(run, () => prediction.draw());
    } else {
      this.#viewer.show(shown);
    }
    if (isLesson(program.name)) document.title = `${lessonOf(program.name).title} · rondo`;
  }

  async #otherOrders(): Promise<Run[]> {
    const map = await this.#get('map');
    return 'problem' in map ? [] : map.runs;
  }

  #setBusy(isBusy: boolean): void {
    document.body.ariaBusy = String(isBusy);
    if (isBusy) show('notice', playWords().running);
  }

  #drawBar(): void {
    const { programs } = this.data;
    const { open } = this.backend;
    const text = playWords();
    const focused = document.activeElement?.id;
    const program = this.#program;
    const position = programs.indexOf(program);
    const lessons = programs.filter(({ name }) => isLesson(name));
    const titleOf = (each: Program) =>
      lessons.includes(each)
        ? `${lessons.indexOf(each) + 1}. ${lessonOf(each.name).title}`
        : each.name
          ? text.scratch
          : each.file;
    const neighbour = (id: 'previousLesson' | 'nextLesson', sign: string, other: Program | undefined) =>
      html(
        'button.button',
        { id, title: text[id], 'aria-label': text[id], disabled: !other, onclick: () => other && open(other.name) },
        sign,
      );
    const onchange = ({ target }: Event) => open(programs[(target as HTMLSelectElement).selectedIndex].name);
    const options = programs.map((each) => html('option', { selected: each === program }, titleOf(each)));
    show(
      'programs',
      neighbour('previousLesson', '‹', programs[position - 1]),
      html('select.button', { id: 'lessons', 'aria-label': text.contents, onchange }, ...options),
      neighbour('nextLesson', '›', programs[position + 1]),
    );

    const choice = (id: string, label: string, isOn: boolean, disabled: boolean, onclick: () => void) =>
      html(
        'button.button',
        { id, 'aria-pressed': String(isOn), disabled, title: disabled && text.onlyBrowser, onclick },
        label,
      );
    const isComparing = this.#view === 'compare';
    const chooseHost = (host: Host) => () => navigate({ host, ...(isComparing && { view: undefined }) });
    show(
      'hosts',
      ...HOSTS.map((host) =>
        choice(
          `host-${host}`,
          words().hosts[host],
          host === this.#host && !isComparing,
          this.#isPage && host !== 'browser',
          chooseHost(host),
        ),
      ),
    );
    show(
      'views',
      ...VIEWS.map((view) =>
        choice(`view-${view}`, text.views[view], view === this.#view, this.#isPage && view === 'compare', () =>
          navigate({ view }),
        ),
      ),
    );
    this.#drawLesson();
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  #drawEdits(): void {
    const { editor } = this.backend;
    const text = playWords();
    const input = this.#program.input.join(' ');
    show(
      'edits',
      input && html('code', { title: `${text.input}: ${input}` }, input),
      editor?.isChanged && html('button.tab', { id: 'reset', onclick: () => editor.reset() }, `↺ ${text.reset}`),
      editor && !editor.isChanged && note(text.editHint),
    );
  }

  #drawLesson(): void {
    const { name } = this.#program;
    byId('lesson').hidden = !isLesson(name);
    if (!isLesson(name)) return;
    const { title, idea, watch, change } = lessonOf(name);
    const text = playWords();
    const part = (heading: string, body: string): Child =>
      html('p', {}, heading && html('b', {}, heading), ...sentence(body));
    // The other two would give the answer away.
    const more =
      this.#view === 'predict' ? [] : [part(text.watch, watch), this.backend.editor && part(text.change, change)];
    show('lesson', html('summary', {}, title), html('div', {}, part('', idea), ...more));
  }
}

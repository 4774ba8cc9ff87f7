/** Shows a trace as the address asks: its overview if it has one, or one of its runs, step by step. */
import { changeSetting, inAddress, navigate } from './address';
import { buildRun } from './build-run';
import { byId, type Child, html, label, show } from './elements';
import { baseName } from './labels';
import type { Run } from './model';
import type { StoredPage } from './overviews/format';
import { drawHosts, HostTable } from './overviews/hosts';
import { drawMap } from './overviews/map';
import { overviewWords } from './overviews/words';
import { Stepper } from './stepper';
import type { Editor } from './view';
import { type Words, words } from './words';

export type Trace = Omit<StoredPage, 'runs'> & { runs: Run[] };

export function buildTrace(stored: StoredPage): Trace {
  return { ...stored, runs: stored.runs.map(buildRun) };
}

const root = document.documentElement;

export class Viewer {
  readonly #stepper: Stepper;

  constructor(editor?: Editor) {
    this.#stepper = new Stepper(editor);
    byId('language').onclick = () => changeSetting('lang', root.lang === 'zh' ? 'en' : 'zh');
    byId('theme').onclick = () => changeSetting('theme', root.dataset.theme === 'dark' ? 'light' : 'dark');
  }

  show(trace: Trace): void {
    const { runs, map, comparison } = trace;
    const run: Run | undefined = runs[Number(inAddress('run')) - 1];
    if (map && !run) this.showOverview(runs[0], () => drawMap(map, runs));
    else if (comparison && !run) this.showOverview(runs[0], () => drawHosts(comparison, runs));
    else if (map) this.#showSteps(run === runs[0] ? [run] : [run, runs[0]], this.#back('toMap'));
    else if (comparison) this.#showSteps([run], this.#back('toHosts'), ...this.#hostTabs(runs, run));
    else this.#showSteps(runs);
    if (comparison && !run) show('host', words().worlds.simulated);
  }

  /** `draw` fills the element `overview`. The run gives the heading, and the source if that is in sight. */
  showOverview(run: Run | undefined, draw: () => void): void {
    document.body.dataset.view = 'overview';
    this.#drawFixedText(run);
    show('runs');
    this.#stepper.rest(run);
    draw();
  }

  #showSteps(runs: Run[], ...links: Child[]): void {
    document.body.dataset.view = 'steps';
    this.#drawFixedText(runs[0]);
    show('runs', ...links);
    this.#stepper.open(runs);
  }

  #back(text: 'toMap' | 'toHosts'): HTMLElement {
    return html('button.button', { id: 'back', onclick: () => navigate({}) }, `← ${overviewWords()[text]}`);
  }

  #hostTabs(runs: Run[], shown: Run): HTMLElement[] {
    return runs.map((run, index) => {
      const onclick = () => navigate({ run: index + 1, step: new HostTable(runs).partingStep(run, shown) + 1 });
      const attributes = { id: `run-${run.stored.host}`, 'aria-pressed': String(run === shown), onclick };
      return html('button.button', attributes, words().hosts[run.stored.host]);
    });
  }

  #drawFixedText(run: Run | undefined): void {
    const { titles, hosts, worlds, otherLanguage, theme } = words();
    if (run) {
      const { program, host, world } = run.stored;
      document.title = `${baseName(program)} · rondo`;
      show('program', baseName(program));
      show('host', `${hosts[host]} · ${worlds[world]}`);
    }
    show('language', otherLanguage);
    label('theme', theme);
    for (const heading of document.querySelectorAll<HTMLElement>('[data-title]')) {
      heading.textContent = titles[heading.dataset.title as keyof Words['titles']];
    }
  }
}

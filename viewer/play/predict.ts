/** The learner puts the output in order, and is then shown where and why the run differs. */
import { navigate } from '../address';
import { type Child, html, note, sentence, show, quoted } from '../elements';
import { clip } from '../labels';
import type { Run } from '../model';
import { laneOf, Moment } from '../moment';
import { decidingStep, kindTag, type Line, linesOf, reasonFor } from '../overviews/parts';
import { words } from '../words';
import { playWords } from './words';

const MOST_LINES = 24;

/** In an order that tells nothing of the true one: it depends only on the texts. */
function shuffled(lines: Line[]): Line[] {
  const hash = ({ text }: Line) =>
    [...text].reduce((sum, letter) => Math.imul(sum ^ (letter.codePointAt(0) ?? 0), 0x9e3779b1) >>> 3, 7);
  return lines.toSorted((one, other) => hash(one) - hash(other));
}

export class Prediction {
  readonly #lines: Line[];
  #guess: Line[] = [];
  #isChecked = false;
  /** The number of the map's leaf that prints what was guessed, or 0. */
  #leaf = 0;

  constructor(
    readonly run: Run,
    readonly otherOrders: () => Promise<Run[]>,
  ) {
    this.#lines = linesOf(run);
  }

  #change(guess: Line[]): void {
    [this.#guess, this.#isChecked] = [guess, false];
    this.draw();
    document.querySelector<HTMLElement>('#pool button, #check')?.focus({ preventScroll: true });
  }

  async #check(button: HTMLButtonElement): Promise<void> {
    const guess = this.#guess;
    const isGuessed = (lines: Line[]) =>
      lines.length === guess.length && lines.every(({ text }, row) => text === guess[row].text);
    button.disabled = true;
    const runs = isGuessed(this.#lines) ? [] : await this.otherOrders();
    // The learner may have gone elsewhere during the search.
    if (!button.isConnected) return;
    this.#leaf = runs.findIndex((run) => isGuessed(linesOf(run))) + 1;
    this.#isChecked = true;
    this.draw();
  }

  /** Where the callback that prints the guessed line was, when the run went another way. */
  #whereWas(guessed: string, row: number): string {
    const { run } = this;
    const { where } = playWords();
    const { operation } = this.#lines.find((line, index) => index > row && line.text === guessed) as Line;
    const moment = new Moment(run, decidingStep(this.#lines, row));
    const text = quoted(clip(guessed, 60));
    if (!operation || operation === this.#lines[row].operation) return where.later(text);
    if (operation.thread !== moment.thread) return where.otherThread(text);
    if (operation.queuedAt > moment.index) return where.notQueued(text);
    if (operation.beginAt < moment.index) return where.later(text);
    const lane = laneOf(operation.queue);
    if (!moment.has(lane) || moment.outside.get(operation.queue)?.operations.includes(operation))
      return where.outside(text);
    const isBehind = lane === laneOf(moment.step.operation?.queue ?? 'script');
    return (isBehind ? where.behind : where.otherQueue)(text, words().lanes[lane]);
  }

  #verdict(row: number): Child[] {
    const text = playWords();
    const button = (id: string, label: string, onclick: () => void, kind = '') =>
      html(`button.button${kind}`, { id, onclick }, label);
    const step = row < 0 ? 1 : decidingStep(this.#lines, row) + 1;
    const buttons = html(
      'div.buttons',
      {},
      button('show-step', row < 0 ? text.showTrace : text.showStep, () => navigate({ view: undefined, step }), '.main'),
      this.#leaf > 0 && button('show-order', text.showOrder, () => navigate({ view: 'map', run: this.#leaf })),
      button('again', text.again, () => this.#change([])),
    );
    if (row < 0) return [html('h2.verdict', {}, text.right), buttons];
    const printed = quoted(clip(this.#lines[row].text, 60));
    return [
      html('h2.verdict', {}, this.#leaf ? text.alsoLegal : text.differsAt(row + 1)),
      html(
        'div.explanation',
        {},
        html('b', {}, ...sentence(text.comesFirst(printed, this.#leaf > 0))),
        html('p', {}, ...sentence(this.#whereWas(this.#guess[row].text, row))),
        reasonFor(this.run, this.#lines, row),
      ),
      buttons,
    ];
  }

  draw(): void {
    const text = playWords();
    const [lines, guess] = [this.#lines, this.#guess];
    if (new Set(lines.map((line) => line.text)).size < 2 || lines.length > MOST_LINES) {
      const failure = this.run.steps.at(-1)?.failure;
      show(
        'overview',
        html('h2.verdict', {}, text.task),
        note(text.cannotPredict(lines.length, MOST_LINES)),
        failure && html('samp.error', {}, clip(failure.text, 300)),
      );
      return;
    }
    const printed = (line: Line) => html('samp', {}, line.text.slice(0, 200));
    const list = (id: string, title: string, items: Child[]) =>
      html('div.list', { id }, html('h3', {}, title), ...items);
    if (this.#isChecked) {
      const wrong = lines.findIndex((line, row) => line.text !== guess[row].text);
      const state = (row: number) => (row === wrong ? '.wrong' : wrong < 0 || row < wrong ? '.right' : '');
      const guessed = guess.map((line, row) => html(`div.slip${state(row)}`, {}, printed(line)));
      const actual = lines.map((line, row) => {
        const onclick = () => navigate({ view: undefined, step: line.at + 1 });
        return html(
          `button.slip${row === wrong ? '.right' : state(row)}`,
          { onclick },
          printed(line),
          kindTag(line.operation),
        );
      });
      const lists = html(
        'div.lists',
        {},
        list('guess', text.yourOrder, guessed),
        list('actual', text.actualOrder, actual),
      );
      show('overview', ...this.#verdict(wrong), lists);
      return;
    }
    const slip = (line: Line, after: Line[]) =>
      html('button.slip', { onclick: () => this.#change(after) }, printed(line));
    const left = shuffled(lines).filter((line) => !guess.includes(line));
    const placed = guess.map((line) =>
      slip(
        line,
        guess.filter((other) => other !== line),
      ),
    );
    const onclick = ({ target }: Event) => this.#check(target as HTMLButtonElement);
    show(
      'overview',
      html('h2.verdict', {}, text.task),
      note(text.howToOrder),
      html(
        'div.lists',
        {},
        list(
          'pool',
          text.lines,
          left.map((line) => slip(line, [...guess, line])),
        ),
        list('guess', text.yourOrder, [...placed, ...left.map(() => html('div.slip.empty', {}, html('samp')))]),
      ),
      html(
        'div.buttons',
        {},
        html('button.button.main', { id: 'check', disabled: left.length > 0, onclick }, text.check),
      ),
    );
  }
}

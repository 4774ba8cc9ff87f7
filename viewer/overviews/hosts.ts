/** The hosts' outputs side by side, with the rule and each host's own reason where they part. */
import { navigate } from '../address';
import { byId, html, note, reveal, sentence, show } from '../elements';
import { clip } from '../labels';
import type { Run } from '../model';
import { words } from '../words';
import type { ComparedHost } from './format';
import { decidingStep, kindTag, type Line, linesOf, reasonFor } from './parts';
import { overviewWords } from './words';

/** So many are shown on either side of a row where hosts part. */
const ROWS_AROUND = 50;

export class HostTable {
  readonly #lines: Map<Run, Line[]>;

  constructor(runs: Run[]) {
    this.#lines = new Map(runs.map((run) => [run, linesOf(run)]));
  }

  lines(run: Run): Line[] {
    return this.#lines.get(run) as Line[];
  }

  /** The row after the last line says how the run ended. */
  key(run: Run, row: number): string | undefined {
    const lines = this.lines(run);
    return row === lines.length ? `${run.stored.end} ${run.stored.status}` : lines[row] && `>${lines[row].text}`;
  }

  /** -1 if they agree. */
  partingRow(run: Run, other: Run): number {
    for (let row = 0; row <= this.lines(run).length; row++) if (this.key(run, row) !== this.key(other, row)) return row;
    return -1;
  }

  stepOf(run: Run, row: number): number {
    const lines = this.lines(run);
    return row < lines.length ? decidingStep(lines, row) : run.steps.length - 1;
  }

  /** The step of `run` at which it parts from `other`; its first if they agree. */
  partingStep(run: Run, other: Run): number {
    const row = this.partingRow(run, other);
    return row < 0 ? 0 : this.stepOf(run, row);
  }
}

function rule({ host, difference }: ComparedHost): HTMLElement | undefined {
  if (!difference) return undefined;
  const [{ hosts }, text] = [words(), overviewWords()];
  const { lacking, line } = difference;
  return html(
    'p.rule',
    {},
    html('b', {}, text.partAt(hosts.node, hosts[host], line)),
    ...(lacking
      ? [text.lacking(hosts[lacking]), html('code', {}, clip(difference.text, 300))]
      : sentence(text.rule(difference.rule, difference.text))),
  );
}

export function drawHosts(hosts: ComparedHost[], runs: Run[]): void {
  const text = overviewWords();
  const table = new HostTable(runs);
  const partings = runs.map((run) => table.partingRow(run, runs[0])).filter((row) => row >= 0);
  const runOf = ({ host }: ComparedHost) => runs.find(({ stored }) => stored.host === host);

  const heading = (host: ComparedHost) =>
    html(
      'header',
      {},
      html('b', {}, words().hosts[host.host]),
      runOf(host) &&
        (host.outputs > 1 || !host.complete) &&
        html('small', {}, text.freedom(host.outputs, host.complete)),
    );
  const cell = (host: ComparedHost, row: number) => {
    const run = runOf(host);
    if (!run) return html('div.entry', {}, row === 0 && html('samp.error', {}, `${text.cannotRun} ${host.error}`));
    const lines = table.lines(run);
    if (row > lines.length) return html('div.entry');
    const { end, status } = run.stored;
    const line: Line | undefined = lines[row];
    const differs = table.key(run, row) !== table.key(runs[0], row);
    return html(
      `button.entry${differs ? '.differs' : ''}`,
      {
        id: `entry-${host.host}-${row + 1}`,
        title: text.openTrace,
        onclick: () => navigate({ run: runs.indexOf(run) + 1, step: table.stepOf(run, row) + 1 }),
      },
      line && html('div.printed', {}, html('samp', {}, line.text.slice(0, 300)), kindTag(line.operation)),
      !line && html('small', {}, end === 'exit' ? words().status(status) : text.ends[end]),
      !line && host.error && html('samp.error', {}, clip(host.error, 300)),
      line && partings.includes(row) && reasonFor(run, lines, row),
    );
  };

  const rows: HTMLElement[] = [];
  let skipped = 0;
  const count = Math.max(...runs.map((run) => table.lines(run).length)) + 1;
  for (let row = 0; row < count; row++) {
    if (row < count - 1 && !(partings.length ? partings : [0]).some((near) => Math.abs(row - near) <= ROWS_AROUND)) {
      skipped++;
      continue;
    }
    if (skipped) rows.push(note(words().lines(skipped)));
    skipped = 0;
    const cells = hosts.map((host) => cell(host, row));
    rows.push(
      html(`div.across${partings.includes(row) ? '.parts' : ''}`, {}, html('small', {}, `${row + 1}`), ...cells),
    );
  }
  const rules = hosts.map(rule).filter(Boolean);
  const lines = html('div.hosts', {}, html('div.across.names', {}, html('small'), ...hosts.map(heading)), ...rows);
  show('overview', ...(rules.length ? rules : [html('h2.verdict', {}, text.agree)]), lines);
  reveal(lines, byId('overview').querySelector('.parts'));
}

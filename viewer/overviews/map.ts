/** The orders as a tree, whose leaves are the outcomes. */
import { navigate } from '../address';
import { byId, type Child, html, note, remSize, show } from '../elements';
import { clip, departureLabel, withoutEscapes } from '../labels';
import type { Run } from '../model';
import { words } from '../words';
import type { StoredMap, StoredOutcome } from './format';
import { errorLine, splitLines, taskLabel } from './parts';
import { type Branch, depthOf, growTree } from './tree';
import { overviewWords } from './words';

const MOST_LINES = 8;
const LINES_BEFORE_DIFFERENCE = 2;
const MOST_DEPARTURES = 3;
/** In rem. A tree that is too deep to grow sideways is indented instead. */
const [BRANCH_WIDTH, LEAF_WIDTH] = [11, 13];

/** A long output is shown from where it leaves the default order's. */
function outputOf(outcome: StoredOutcome, usual: StoredOutcome): Child[] {
  const [lines, usualLines] = [splitLines(outcome.stdout), splitLines(usual.stdout)];
  const differs = lines.findIndex((line, row) => line !== usualLines[row]);
  const wanted = outcome === usual ? 0 : (differs < 0 ? lines.length : differs) - LINES_BEFORE_DIFFERENCE;
  const first = Math.max(0, Math.min(wanted, lines.length - MOST_LINES));
  const rest = lines.length - first - MOST_LINES;
  const line = (text: string, offset: number) =>
    html(text === usualLines[first + offset] ? 'samp' : 'samp.changed', {}, text.length > 200 ? clip(text, 200) : text);
  return [
    first > 0 && html('small', {}, words().earlier(first)),
    ...lines.slice(first, first + MOST_LINES).map(line),
    rest > 0 && html('small', {}, words().lines(rest)),
    lines.length === 0 && html('small', {}, overviewWords().printsNothing),
  ];
}

function leaf({ report }: StoredMap, index: number): HTMLElement {
  const { outcomes, deterministic } = report;
  const outcome = outcomes[index];
  const text = overviewWords();
  const disagrees = deterministic && outcome.stdout !== outcomes[0].stdout;
  const errors = outcomes.filter(({ failed, replay }) => failed && replay === outcome.replay);
  const hasFailed = outcome.failed || disagrees;
  const isCutOff = !hasFailed && outcome.end !== 'exit' && outcome.end !== 'idle';
  const failure = outcome.failed ? text.fails(outcome.kind ?? '') : text.disagrees;
  const verdict = hasFailed ? `✗ ${failure}` : isCutOff ? `? ${text.noVerdict}` : `✓ ${text.passes}`;
  return html(
    `button.leaf${hasFailed ? '.failed' : isCutOff ? '.cut-off' : ''}`,
    { id: `leaf-${index + 1}`, title: outcome.replay, onclick: () => navigate({ run: index + 1 }) },
    html(
      'header',
      {},
      html('b', {}, verdict),
      index === 0 && html('span.tag', {}, words().defaultOrder),
      outcome.end !== 'exit' && html('span.tag', {}, text.ends[outcome.end]),
      html('small', {}, `${text.openTrace} →`),
    ),
    ...outputOf(outcome, outcomes[0]),
    ...errors.map(({ error, exit }) => html('samp.error', {}, clip(errorLine(error), 200) || words().status(exit))),
  );
}

/** What sets a branch apart from those beside it: the first thing that happens on it, and what that prints. */
function headOf({ runs, happenings: [first, second] }: Branch): Child[] {
  const { prints, programEnds } = overviewWords();
  const printed = (first?.task ? second : first)?.printed;
  return [
    first?.task && taskLabel(runs[0], first.task),
    printed && html('span.task', {}, html('small', {}, prints), html('code', {}, clip(withoutEscapes(printed), 40))),
    !first?.task && !printed && html('small', {}, programEnds),
  ];
}

function drawBranch(map: StoredMap, runs: Run[], branch: Branch): HTMLElement {
  const { departures, happenings, forks } = branch;
  const index = runs.indexOf(branch.runs[0]);
  const fails = (run: Run) => map.report.outcomes[runs.indexOf(run)].failed;
  // In a large tree a failure would be out of sight.
  const failingFirst = forks.toSorted((one, other) => Number(other.runs.some(fails)) - Number(one.runs.some(fails)));
  const later = happenings.slice(1).filter(({ task }) => task).length;
  const onclick = () => navigate({ run: index + 1, step: (happenings[0]?.at ?? branch.runs[0].steps.length - 1) + 1 });
  return html(
    `div.branch${branch.runs.some(fails) ? '.failed' : ''}`,
    {},
    html(
      'button.way',
      { onclick },
      ...headOf(branch),
      later > 0 && html('small', {}, overviewWords().thenTasks(later)),
      ...departures
        .slice(0, MOST_DEPARTURES)
        .map((each) => html('small.departs', {}, departureLabel(branch.runs[0], each))),
      departures.length > MOST_DEPARTURES && html('small', {}, words().more(departures.length - MOST_DEPARTURES)),
    ),
    forks.length > 0
      ? html('div.fork', {}, ...failingFirst.map((fork) => drawBranch(map, runs, fork)))
      : leaf(map, index),
  );
}

export function drawMap(map: StoredMap, runs: Run[]): void {
  const { report, notTried } = map;
  // The report lists an order once for each of its failures.
  const tokens = report.outcomes.map(({ replay }) => replay);
  const leaves = runs.filter((_, index) => tokens.indexOf(tokens[index]) === index);
  const outcomeCount = map.outcomeCount - (runs.length - leaves.length);
  const text = overviewWords();
  const tree = growTree(leaves);
  const depth = depthOf(tree);
  const failures = leaves.filter((run) => report.outcomes[runs.indexOf(run)].failed).length;
  const warn = (warning: string) => html('p.note.warning', {}, warning);
  const coverage = report.complete
    ? text.allOrders(report.orders, outcomeCount)
    : text.someOrders(report.runs, outcomeCount);
  const drawn = html('div.tree', {}, drawBranch(map, runs, tree));
  show(
    'overview',
    html(
      'h2.verdict',
      {},
      coverage,
      failures > 0 && html('em', {}, text.failures(failures, leaves.length < outcomeCount)),
    ),
    note(leaves.length > 1 ? text.howToRead : text.noFork),
    leaves.length < outcomeCount && warn(text.leavesLeftOut(leaves.length, outcomeCount)),
    report.runsNotKept > 0 && warn(text.notKept(report.runsNotKept)),
    report.unchecked && warn(text.unchecked(report.unchecked)),
    report.lacks && warn(text.lacks(report.lacks)),
    drawn,
    Object.keys(notTried).length > 0 && note(text.notTried(Object.entries(notTried))),
  );
  const panel = byId('overview');
  const fit = () => {
    const width = panel.clientWidth / remSize();
    const leafWidth = Math.min(Math.max(LEAF_WIDTH, width * 0.3), 2 * LEAF_WIDTH);
    const branchWidth = (width - leafWidth) / depth;
    drawn.classList.toggle('indented', branchWidth < BRANCH_WIDTH);
    drawn.style.cssText = `--leaf: ${leafWidth}rem; --way: ${Math.min(branchWidth - 3, 26)}rem`;
  };
  fit();
  window.onresize = fit;
}

// What every trace must satisfy. Each check gives its faults in words, and looks only at what the page would show.
import fs from 'node:fs';
import path from 'node:path';
import { folderWith, ROOT } from './rondo.mjs';
import { trace, viewer } from './trace-model.mjs';

/** Showing a step takes time in proportion to the run, so a long one is checked at its start and its end. */
const ends = (list) => (list.length > 1200 ? [...list.slice(0, 1000), ...list.slice(-200)] : list);

const nameOf = (operation) => `${viewer.kindLabel(operation)} at step ${operation.beginAt + 1}`;

export function runsFromItsQueue(run) {
  const joined = new Set(run.steps.filter(({ kind }) => kind === 'queue').map(({ subject }) => subject));
  return ends(run.operations).flatMap((operation) => {
    const { thread, queue, beginAt, queuedAt } = operation;
    if (queue === 'script') return [];
    const before = thread.steps[viewer.countUpTo(thread.steps, beginAt - 1, (step) => step) - 1];
    const waiting = new viewer.Moment(run, before).ready.get(viewer.laneOf(queue))?.operations;
    if (waiting?.find((each) => each.beginAt !== viewer.NEVER) !== operation)
      return `${nameOf(operation)} was not at the head of its queue`;
    const isMissed = queue === 'microtasks' && queuedAt < thread.coarseAt && !joined.has(operation);
    return isMissed ? `${nameOf(operation)} was not seen joining its queue` : [];
  });
}

/** The user's input is none of the program's doing. */
export function hasParents(run) {
  return run.operations
    .slice(1)
    .filter(({ queue, parent, beginAt }) => queue !== 'input' && !(parent && parent.queuedAt <= beginAt))
    .map((operation) => `${nameOf(operation)} has no parent`);
}

const CLAIMS = [
  [/before the next task, so `(.*)` has to wait/, true],
  [/before the next task\. That will be `(.*)`, which is not ready/, false],
  [/finds that `(.*)` is ready/, true],
  [/^`(.*)` is ready, and joins the task queue/, true],
];

export function namesTheNextTask(run, sentenceOf = viewer.whyNext) {
  return ends([...run.steps.keys()]).flatMap((index) => {
    const moment = new viewer.Moment(run, index);
    const sentence = sentenceOf(moment);
    if (typeof sentence !== 'string' || /``/.test(sentence)) return `step ${index + 1} says "${sentence}"`;
    const [pattern, isReady] = CLAIMS.find(([each]) => each.test(sentence)) ?? [];
    if (!pattern) return [];
    const next = run.operations.find(
      (each) => each.beginAt > index && each.thread === moment.thread && viewer.isTask(each),
    );
    const isInQueue = !!moment.ready.get(viewer.laneOf(next?.queue))?.operations.includes(next);
    const fits = next && viewer.kindLabel(next) === pattern.exec(sentence)[1] && isInQueue === isReady;
    return fits ? [] : `step ${index + 1} says "${sentence}", and next is ${next && nameOf(next)}`;
  });
}

/** The panel cuts long texts short. */
function reads(shown, real) {
  const pieces = shown.split('…').map((piece) => RegExp.escape(piece));
  return new RegExp(`^${pieces.join('.*')}$`, 's').test(real.toWellFormed());
}

function isSameNode(row, real) {
  const spaced = (text) => text.replace(/[\t\n\f\r]/g, ' ');
  if (row.depth !== real.depth) return false;
  if (real.text) return !row.tag && reads(row.text, spaced(real.text).replace(/ +/g, ' ').replace(/^ | $/g, ''));
  const attributes = real.attributes?.map(([name, value]) => ` ${name}="${spaced(value)}"`).join('');
  const [, value] = /^value: "(.*)"/.exec(row.state) ?? [];
  const [, selected] = /^selected: (.*)/.exec(row.state) ?? [];
  return (
    reads(row.tag, real.tag ?? `<${real.name}${attributes}>`) &&
    (value === undefined ? !real.isEdited : value === '•••' || reads(value, spaced(real.value))) &&
    (selected === undefined || selected === real.selected.join(', ')) &&
    /\bchecked$/.test(row.state) === !!real.checked
  );
}

const treesOf = (run) => run.outputs.filter(({ text, leftOut }) => text.startsWith('tree [') && !leftOut);

/** For a run of `traceWithTrees`. */
export function showsTheRealTree(run) {
  const [page] = run.threads;
  return ends(treesOf(run)).flatMap(({ at, text }) => {
    const real = JSON.parse(text.slice('tree '.length));
    const count = viewer.countUpTo(page.dom, at, (change) => change.at);
    const shown = viewer
      .rowsAfter(page, count)
      .flatMap((row) => (row.tag && row.text ? [row, { depth: row.depth + 1, text: row.text }] : row));
    const wrong = real.findIndex((node, index) => !shown[index] || !isSameNode(shown[index], node));
    if (wrong < 0 && shown.length === real.length) return [];
    return `step ${at + 1} shows ${JSON.stringify(shown.at(wrong))} for ${JSON.stringify(real.at(wrong))}`;
  });
}

/** The console has all that came out of the stream, but for what it says that it leaves out. */
export function showsWhatWasPrinted(run, stdout) {
  let rest = Buffer.from(stdout);
  const startOfRest = () => JSON.stringify(`${rest.subarray(0, 200)}`);
  for (const { at, text, leftOut } of run.outputs.filter(({ isError }) => !isError)) {
    const shown = Buffer.from(text);
    if (!shown.equals(rest.subarray(0, shown.length)))
      return [`step ${at + 1} shows ${JSON.stringify(text)} for ${startOfRest()}`];
    rest = rest.subarray(shown.length + leftOut);
  }
  return rest.length > 0 && !run.stored.cutShort ? [`the console lacks ${startOfRest()}`] : [];
}

export const faultsOf = (run) =>
  [runsFromItsQueue, hasParents, namesTheNextTask, showsTheRealTree].flatMap((check) => check(run));

const PRINT_TREE = fs.readFileSync(path.join(ROOT, 'tests/cli/fixtures/trace/print-tree.js'), 'utf8');

/** Traces a page that prints its tree at each `console.log`. Code in `eval` is not stepped through. */
export function traceWithTrees(program, args = []) {
  const folder = folderWith();
  const [name, home] = [path.basename(program), path.dirname(program)];
  for (const other of fs.readdirSync(home))
    if (other !== name) fs.symlinkSync(path.join(home, other), path.join(folder, other));
  const script = `<script>(0, eval)(${JSON.stringify(PRINT_TREE)})</script>`;
  const markup = fs.readFileSync(program, 'utf8').replace(/^(\s*<!doctype[^>]*>)?/i, (start) => start + script);
  fs.writeFileSync(path.join(folder, name), markup);
  const { run } = trace([...args, name], { cwd: folder });
  return { run, trees: treesOf(run).length };
}

/** The faults of a case's traces on each of its hosts, and how many trees were compared. */
export function checkCase(specPath) {
  const spec = JSON.parse(fs.readFileSync(specPath, 'utf8'));
  const program = ['.html', '.mjs', '.js'].map((end) => specPath.replace('.expect.json', end)).find(fs.existsSync);
  const options = [...(spec.allow_run ?? []).map((name) => `--allow-run=${name}`), ...(spec.args ?? [])];
  const result = { faults: [], trees: 0 };
  for (const host of ['node', 'node10', 'browser'].filter((each) => spec[each])) {
    const args = [...(spec.real_only ? ['--real'] : []), '--host', host, ...options];
    const { run, stdout } = trace([...args, path.basename(program)], { cwd: path.dirname(program), input: '' });
    result.faults.push(...[...faultsOf(run), ...showsWhatWasPrinted(run, stdout)].map((fault) => `${host}: ${fault}`));
    if (!program.endsWith('.html')) continue;
    const withTrees = traceWithTrees(program, args);
    result.faults.push(...showsTheRealTree(withTrees.run));
    result.trees += withTrees.trees;
  }
  return result;
}

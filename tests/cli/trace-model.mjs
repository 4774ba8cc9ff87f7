// Reads a trace page with the viewer's own code, without a browser.
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { folderWith, ROOT, rondo } from './rondo.mjs';

const parts = ['build-run', 'labels', 'model', 'moment', 'outline', 'why', 'overviews/tree', 'overviews/parts'];
const stdin = {
  contents: parts.map((name) => `export * from './${name}';`).join(''),
  resolveDir: path.join(ROOT, 'viewer'),
};
const [bundle] = buildSync({ stdin, bundle: true, format: 'esm', write: false }).outputFiles;
const bundlePath = path.join(folderWith({ 'viewer.mjs': bundle.text }), 'viewer.mjs');
export const viewer = await import(bundlePath);

// The viewer takes its language from the document.
globalThis.document = { documentElement: { lang: 'en' } };

export function storedTrace(page) {
  return JSON.parse(/<script id="trace"[^>]*>(.*?)<\/script>/s.exec(fs.readFileSync(page, 'utf8'))[1]);
}

function names(lists) {
  return Object.fromEntries([...lists].map(([name, { operations }]) => [name, operations.map(viewer.operationLabel)]));
}

/** What the page shows at a step, as plain data. The stack has its top first. */
export function shownAt(run, index) {
  const moment = new viewer.Moment(run, index);
  const { step, site, thread } = moment;
  const label = (value) => viewer.valueLabel(moment, value);
  const stack = [];
  for (let top = step.stack; top; top = top.below) stack.push(viewer.frameLabel(top.frame));
  const variables = viewer.entryAt(step.stack?.frame.variables ?? [], index)?.value ?? [];
  const heap = [...thread.objects.values()]
    .filter(({ contents, goneAt }) => contents[0].at <= index && index < goneAt)
    .map(({ contents }) => viewer.entryAt(contents, index).value)
    .map(({ title, entries }) => `${title} {${entries.map((entry) => entry.map(label).join(': ')).join(', ')}}`);
  return {
    kind: step.kind,
    thread: thread.number,
    phase: step.phase,
    operation: step.operation && viewer.kindLabel(step.operation),
    line: site && viewer.lineOf(site),
    stack,
    variables: Object.fromEntries(
      variables.filter(({ value }) => value).map(({ name, value }) => [name, label(value)]),
    ),
    heap,
    ready: names(moment.ready),
    outside: names(moment.outside),
    why: viewer.whyNext(moment),
  };
}

export function readRuns(page) {
  return storedTrace(page).runs.map(viewer.buildRun);
}

/** Runs `rondo trace`, and gives its result with the page's path and, if it was written, its run. */
export function trace(args, options) {
  const page = path.join(folderWith(), 'trace.html');
  const result = rondo(['trace', '-o', page, ...args], options);
  const run = fs.existsSync(page) ? readRuns(page)[0] : undefined;
  const printing = (text) => run.outputs.find((output) => output.text.trim() === text).at;
  return {
    ...result,
    page,
    run,
    steps: () => run.steps.map((_, index) => shownAt(run, index)),
    /** The step that prints this line. */
    printing: (text) => shownAt(run, printing(text)),
    /** The first step of the operation that prints it. */
    starting: (text) => shownAt(run, run.steps[printing(text)].operation.beginAt),
  };
}

/** The three ways in which Node runs an ES module: as the main module, by `import()`, and by `require`. */
import { type ImportRequest, type ModuleRecord, requestFor, throwIfRejected } from '../es-modules';
import { realPath } from '../../base/files';
import { hasOption } from '../../base/node-options';
import { mainModule, type Parent, requireStackFrom } from './commonjs';
import { completeGraph, defineModule, fetchModule } from './graph';
import { scopeOf } from './packages';
import { dirname, pathOfUrl, urlOfPath } from './paths';

const loop = binding('loop');
const fail = (code: string, message: string) =>
  require<typeof import('../../base/errors')>('../../base/errors').codedError(Error, code, message);

/** Says why a name of CommonJS is missing, as Node does. */
function explained(error: unknown, { name: url }: ModuleRecord): unknown {
  const name =
    error instanceof ReferenceError &&
    /^(require|module|exports|__(?:file|dir)name) is not defined$/.exec(error.message)?.[1];
  if (!name) return error;
  error.message += ` in ES module scope${name === 'require' ? ', you can use import instead' : ''}`;
  const scope = /^file:[^?#]*\.js($|[?#])/.test(url) ? scopeOf(dirname(pathOfUrl(url))) : undefined;
  if (scope?.type === 'module') {
    error.message += `\nThe "type" in '${scope.folder}/package.json' makes this file an ES module. To run it as CommonJS, use the '.cjs' file extension.`;
  }
  return error;
}

const UNSETTLED_AWAIT = 13;

// Microtask turns that Node 26 takes, less those that the engine has taken by then. tests/cases/node/modules counts them.
const TURNS_TO_EVALUATE = 2;
const TURNS_PER_LEVEL = 2;
const TURNS_TO_RESOLVE = 4;
const TURNS_TO_RESOLVE_AGAIN = 1;
const TURNS_TO_FAIL_MAIN = 4;

function afterTurns(turns: number, step: () => void): void {
  if (turns === 0) step();
  else loop.queueMicrotask(() => afterTurns(turns - 1, step));
}

/** For each module whose evaluation has begun, the turns that another import of it takes to get that far. */
const turnsWhenKnown = new Map<ModuleRecord, number>();

function noteKnown(root: ModuleRecord, turns: number): void {
  if (turnsWhenKnown.has(root)) return;
  for (const record of root.graph()) if (!turnsWhenKnown.has(record)) turnsWhenKnown.set(record, turns);
}

let mainUrl: string | undefined;
let isMainPending = false;

/** Its body is a microtask, so the microtasks that it queues run ahead of its ticks. */
function runAsMain(record: ModuleRecord): void {
  mainUrl = record.name;
  completeGraph(record);
  noteKnown(record, TURNS_TO_EVALUATE);
  isMainPending = true;
  const settle = () => {
    isMainPending = false;
  };
  const raise = (error: unknown) => {
    settle();
    loop.node.mainRejected(explained(error, record));
  };
  loop.queueMicrotask(() => record.run(settle, (error) => afterTurns(TURNS_TO_FAIL_MAIN, () => raise(error))));
}

export function runMainModule(filename: string, source: string, scriptFault: unknown): void {
  runAsMain(defineModule(urlOfPath(filename), source, true, scriptFault));
}

/** For a worker whose code is a `data:` URL. */
export function runMainUrl(url: string): void {
  runAsMain(fetchModule(requestFor(url), url));
}

/** At the natural end. */
export function checkMainSettled(): void {
  if (!isMainPending || loop.status !== 0) return;
  const warning = `Warning: Detected unsettled top-level await at ${mainUrl}\n`;
  if (!loop.isWorker && !hasOption('--no-warnings')) loop.printFailure(warning);
  loop.node.process().exitCode = UNSETTLED_AWAIT;
}

/** Code that is in no file imports as the main module would. */
function baseFor(referrer: string): string {
  if (referrer[0] === '/') return urlOfPath(referrer);
  if (/^(file|data):/.test(referrer)) return referrer;
  return mainUrl ?? urlOfPath(mainModule?.filename ?? `${realPath('.')}/[eval]`);
}

/** Node links a graph breadth first, and each level takes turns. So of two imports the shallower runs first. */
function levelsBelow(root: ModuleRecord): number {
  const levels = new Map([[root, 0]]);
  let deepest = 0;
  for (const [record, level] of levels) {
    deepest = level;
    for (const dependency of record.dependencies) if (!levels.has(dependency)) levels.set(dependency, level + 1);
  }
  return deepest;
}

export function importDynamically(request: ImportRequest): void {
  const { resolve, reject } = request;
  let record: ModuleRecord;
  try {
    record = fetchModule(request, baseFor(request.referrer));
    completeGraph(record);
  } catch (error) {
    afterTurns(1, () => reject(error));
    return;
  }
  const known = turnsWhenKnown.get(record);
  afterTurns(known ?? TURNS_TO_EVALUATE + TURNS_PER_LEVEL * levelsBelow(record), () => {
    const turns = known === undefined ? TURNS_TO_RESOLVE : TURNS_TO_RESOLVE_AGAIN;
    noteKnown(record, TURNS_TO_EVALUATE);
    // A failure that `run` reports at once has not yet had the turn that a rejection takes.
    let owed = 1;
    record.run(
      (namespace) => afterTurns(turns, () => resolve(namespace)),
      (error) => afterTurns(turns + owed, () => reject(explained(error, record))),
    );
    owed = 0;
  });
}

/** `import()`, as from a file in the working directory. */
export function importFromHere(specifier: string): Promise<unknown> {
  const referrer = `${realPath('.')}/[import]`;
  return new Promise((resolve, reject) => importDynamically({ ...requestFor(specifier), referrer, resolve, reject }));
}

function checkSynchronous(record: ModuleRecord, filename: string, parent: Parent): void {
  for (const member of record.graph()) {
    // The engine would abort if asked to evaluate it again.
    if (member.isRunning) throw fail('ERR_REQUIRE_CYCLE_MODULE', `Cannot require() ES Module ${filename} in a cycle.`);
    if (!member.hasTopLevelAwait) continue;
    const message = `require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  Requiring ${filename}`;
    throw Object.assign(fail('ERR_REQUIRE_ASYNC_MODULE', message), { requireStack: requireStackFrom(parent) });
  }
}

/** Compilers' output takes `default` for the default export only from an object that has `__esModule`. */
function markAsModule(record: ModuleRecord): unknown {
  const marked = defineModule(
    `rondo:required ${record.name}`,
    'export * from ""; export { default } from ""; export const __esModule = true;',
    false,
  );
  for (let i = marked.dependencies.length; i < marked.requests.length; i++) marked.dependencies.push(record);
  marked.evaluate();
  return marked.namespace;
}

export function requireModule(filename: string, source: string, scriptFault: unknown, parent: Parent): unknown {
  const record = defineModule(urlOfPath(filename), source, false, scriptFault);
  completeGraph(record);
  checkSynchronous(record, filename, parent);
  noteKnown(record, 0);
  try {
    throwIfRejected(record.evaluate());
  } catch (error) {
    throw explained(error, record);
  }
  const { namespace } = record;
  if ('module.exports' in namespace) return namespace['module.exports'];
  return 'default' in namespace && !('__esModule' in namespace) ? markAsModule(record) : namespace;
}

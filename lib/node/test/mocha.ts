/** Mocha itself comes from the project's node_modules. This only listens to it, and starts it for a bare test file. */
import { optionValues } from '../../base/node-options';
import { noteFailedTest, toPattern } from './filter';

interface Runner {
  run(...args: unknown[]): unknown;
  grep(pattern: RegExp): void;
  on(event: string, listener: (test: { fullTitle(): string }, error: unknown) => void): void;
}

interface Mocha {
  suite: { emit(event: string, ...args: unknown[]): void };
  run(done: (failures: number) => void): void;
}

/** Given the exports of mocha/lib/runner.js. */
export function watchRunner(exports: unknown): void {
  const { prototype } = ((exports as { Runner?: unknown }).Runner ?? exports) as { prototype: Runner };
  const { run } = prototype;
  prototype.run = function (...args) {
    const [pattern] = optionValues('--test-name-pattern');
    if (pattern !== undefined) this.grep(toPattern(pattern));
    const findings = binding('findings');
    for (const event of ['hook', 'test']) this.on(event, (test) => findings.noteUnfinished(test.fullTitle()));
    this.on('pass', () => findings.countTest(true));
    this.on('fail', (test, error) => {
      findings.countTest(false);
      noteFailedTest(test.fullTitle(), error);
    });
    this.on('end', () => findings.noteUnfinished());
    return run.apply(this, args);
  };
}

const GLOBALS = ['describe', 'context', 'it', 'specify', 'before', 'after', 'beforeEach', 'afterEach'];

function startMocha(filename: string): void {
  const { createRequire }: typeof import('../module') = require('../module');
  const load = createRequire(filename);
  const loop = binding('loop');
  try {
    load.resolve('mocha');
  } catch {
    loop.refuse(`${filename} uses Mocha's globals, but Mocha is not installed beside it: npm install --save-dev mocha`);
  }
  const exports = load('mocha') as { default?: unknown };
  const mocha = new ((exports.default ?? exports) as new () => Mocha)();
  mocha.suite.emit('pre-require', globalThis, filename, mocha);
  const process = require<{ exitCode: number }>('../process');
  binding('timers').setImmediate(() => mocha.run((failures) => (process.exitCode = Math.min(failures, 255))));
}

/** Where Node would throw a ReferenceError for `describe`, the file is run as `mocha FILE` would run it. */
export function offerGlobals(filename: string): void {
  const scope = globalThis as Record<string, unknown>;
  const names = GLOBALS.filter((name) => !(name in scope));
  const withdraw = () => {
    for (const name of names) delete scope[name];
  };
  for (const name of names) {
    const get = () => {
      withdraw();
      startMocha(filename);
      return scope[name];
    };
    const set = (value: unknown) => {
      withdraw();
      scope[name] = value;
    };
    Object.defineProperty(scope, name, { get, set, configurable: true });
  }
}

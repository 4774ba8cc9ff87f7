// What a trace says of promises, chains, errors, the clock and the DOM is true. tests/traces/ has every case.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { buildSync } from 'esbuild';
import { folderWith, ROOT } from './rondo.mjs';
import {
  faultsOf,
  hasParents,
  namesTheNextTask,
  runsFromItsQueue,
  showsTheRealTree,
  showsWhatWasPrinted,
  traceWithTrees,
} from './trace-invariants.mjs';
import { shownAt, trace, viewer } from './trace-model.mjs';

/** Lines count from the second of the text. Each trace is held to the invariants too. */
function traced(code, ...options) {
  const result = trace([...options, 'main.js'], { cwd: folderWith({ 'main.js': code.replace(/^\n/, '') }) });
  assert.deepEqual(faultsOf(result.run), []);
  const ofKind = (wanted) => result.steps().filter(({ kind }) => kind === wanted);
  return {
    ...result,
    ofKind,
    said: result
      .steps()
      .map(({ why }) => why)
      .join('\n'),
  };
}

const lineOf = (operation) => viewer.queuedPlace(operation)?.line;
const operationOf = (run, text) => run.steps[run.outputs.find((output) => output.text.trim() === text).at].operation;

function chainOf(operation) {
  return operation ? [...chainOf(operation.parent), operation] : [];
}

describe('microtasks', () => {
  test('each is seen joining its queue, with what settled it', () => {
    const { said } = traced(`
      const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));
      (async function main() {
        await sleep(10);
        await Promise.all([sleep(1), 2]);
        require('fs').promises.readFile(__filename).then(function read() { throw 1; }).catch(function failed() {});
      })();`);
    assert.match(said, /fulfilled by the `setTimeout` task, so `rest of main\(\)` joins/);
    assert.match(said, /fulfilled by the last result that `Promise.all`.*`rest of main\(\)` joins/);
    assert.match(said, /fulfilled by the `readFile` task, so `read\(\)` joins/);
    assert.match(said, /rejected by the end of `read\(\)`, so `failed\(\)` joins/);
  });

  test('one that never runs is shown too', () => {
    const { printing } = traced('queueMicrotask(function never() {}); console.log("bye"); process.exit();');
    assert.deepEqual(printing('bye').ready, { microtasks: ['never()'] });
  });

  test("Node 10's await is explained in its three steps", () => {
    const code = '(async () => { await new Promise((resolve) => setTimeout(resolve)); })();';
    assert.deepEqual(
      traced(code, '--host', 'node10').said.match(/microtask \d of 3/g),
      [1, 2, 3].map((step) => `microtask ${step} of 3`),
    );
    assert.doesNotMatch(traced(code).said, /Node 10/);
  });

  test('only the next task is said to wait, and only if it is ready', () => {
    const due = traced('setImmediate(() => {}); setTimeout(() => {}, 1); queueMicrotask(() => {});');
    assert.match(due.said, /That will be `setTimeout`, which is not ready/);
    assert.doesNotMatch(due.said, /has to wait/);
    assert.match(traced('setImmediate(() => {}); queueMicrotask(() => {});').said, /so `setImmediate` has to wait/);
  });
});

describe('chains', () => {
  for (const host of ['node', 'browser']) {
    test(`each tick of an interval comes from the last, and has its line, on ${host}`, () => {
      const { run } = traced(
        `
        let count = 0;
        const timer = setInterval(() => ++count === 3 && clearInterval(timer), 5);`,
        '--host',
        host,
      );
      const ticks = run.operations.filter(({ kind }) => kind === 'setInterval');
      assert.deepEqual(chainOf(ticks[2]).slice(1), ticks);
      assert.deepEqual(ticks.map(lineOf), [2, 2, 2]);
    });
  }

  test('each change that a watch hears of comes from the last, whatever has run since', () => {
    const { run } = traced(`
      const fs = require('fs'), watcher = fs.watch('.', () => {});
      for (const time of [10, 20]) setTimeout(() => fs.mkdirSync('at' + time), time);
      setTimeout(() => watcher.close(), 30);`);
    const changes = run.operations.filter(({ kind }) => kind === 'watch');
    assert.deepEqual(chainOf(changes[1]), [run.operations[0], ...changes]);
    assert.deepEqual(shownAt(run, run.steps.length - 1).outside, {});
  });

  test('one crosses a socket, both ways', () => {
    const { run } = traced(`
      const server = require('http').createServer((request, response) => {
        console.log('asked');
        setTimeout(() => response.end('ok'), 5);
      }).listen(0, () => require('http').get({ port: server.address().port, path: '/a', agent: false }, (response) => {
        console.log('answered');
        response.resume();
        server.close();
      }));`);
    const answer = operationOf(run, 'answered');
    assert.deepEqual([answer.operand, lineOf(answer), answer.parent.kind], ['GET /a', 3, 'setTimeout']);
    assert.equal(answer.parent.parent, operationOf(run, 'asked'));
    assert.ok(chainOf(answer).some(({ kind }) => kind === 'connect'));
    assert.ok(new viewer.Moment(run, answer.originAt).inFlight.operations.includes(answer));
    assert.equal(viewer.operandLabel(answer, answer.originAt - 1), '');
  });

  test("a message is in flight until it is delivered, and a worker's output is its own", () => {
    const { run } = traced(`
      const threads = require('worker_threads');
      if (threads.isMainThread) new threads.Worker(__filename).on('message', console.log);
      else threads.parentPort.postMessage('sent'), console.log('own');`);
    const message = operationOf(run, 'sent');
    const isInFlight = (step) => new viewer.Moment(run, step).inFlight.operations.includes(message);
    assert.deepEqual([message.originAt - 1, message.originAt, message.beginAt].map(isInFlight), [false, true, false]);
    const { at, sourceAt } = run.outputs.find(({ text }) => text === 'own\n');
    assert.deepEqual([shownAt(run, sourceAt).thread, shownAt(run, sourceAt).line], [1, 3]);
    assert.match(shownAt(run, at).why, /what Worker 1 has printed/);
  });

  test('one crosses to a child and back, and the console has only what came out', () => {
    const { run, stdout } = traced(`
      const { execFile, spawnSync } = require('child_process');
      spawnSync(process.execPath, ['-p', '"shared"'], { stdio: 'inherit' });
      execFile(process.execPath, ['-p', '"piped"'], () => console.log('done'));`);
    assert.equal(run.outputs.map(({ text }) => text).join(''), stdout);
    assert.equal(run.steps[run.outputs[0].sourceAt].thread.number, 1);
    assert.deepEqual([...new Set(chainOf(operationOf(run, 'done')).map(({ thread }) => thread.number))], [0, 2]);
  });
});

describe('errors', () => {
  const behindTheError = (run) => shownAt(run, run.outputs.find(({ isError }) => isError).sourceAt);

  test('a throw that is caught has its steps, also through a finally', () => {
    const { ofKind } = traced(`
      try {
        try { null.x; }
        finally { void 0; }
      } catch {}`);
    assert.deepEqual(
      [ofKind('raise'), ofKind('catch')].map((steps) => steps.map(({ line }) => line)),
      [[2], [4]],
    );
    assert.match(ofKind('raise')[0].why, /throws `TypeError: Cannot read/);
  });

  for (const host of ['node', 'node10', 'browser']) {
    test(`an unhandled rejection has a step, and leads back to its throw on ${host}`, () => {
      const { run, ofKind } = traced(
        `
        async function inner() { await 0; throw new Error('boom'); }
        async function outer() { await inner(); }
        outer();`,
        '--host',
        host,
      );
      assert.deepEqual(
        ofKind('unhandled').map(({ line }) => line),
        [1],
      );
      assert.deepEqual([behindTheError(run).kind, behindTheError(run).line], ['raise', 1]);
    });
  }

  test('a rejection with no throw leads back to the call of reject', () => {
    const { run } = traced(`
      const error = new Error('made early');
      new Promise((_, reject) => setTimeout(() => reject(error))).then(() => {});`);
    assert.deepEqual([behindTheError(run).kind, behindTheError(run).line], ['reject', 2]);
  });

  test('an error that a package takes and prints leads back to its throw', () => {
    const cwd = folderWith({
      'main.js': "require('serve')(async () => {\n  null.x;\n});",
      'node_modules/serve/index.js':
        'module.exports = (handle) => handle().catch((error) => setTimeout(console.error, 1, error.stack));',
    });
    const { run } = trace(['main.js'], { cwd });
    assert.deepEqual([behindTheError(run).kind, behindTheError(run).line], ['raise', 2]);
  });

  test("a worker's error leads back into the worker", () => {
    const { run } = traced(`
      const threads = require('worker_threads');
      if (threads.isMainThread) new threads.Worker(__filename);
      else throw new Error('inside');`);
    assert.deepEqual([behindTheError(run).thread, behindTheError(run).line], [1, 3]);
  });

  test('past the limit of steps, the line that made the error is marked, or none', () => {
    const program = (thrown) => `
      for (let i = 0; i < 50; i++) void i;
      setTimeout(() => {
        throw ${thrown};
      });`;
    assert.equal(behindTheError(traced(program('new Error("late")'), '--max-steps', '20').run).line, 3);
    assert.equal(behindTheError(traced(program('"late"'), '--max-steps', '20').run).line, undefined);
  });

  test('a worker that exits is not said to throw', () => {
    const { said } = traced(
      "new (require('worker_threads').Worker)('(function quit() { process.exit(); })()', { eval: true });",
    );
    assert.doesNotMatch(said, /throws|exception/);
  });
});

describe('frames', () => {
  test('a return inside try…finally leaves the stack after the finally', () => {
    const { steps } = traced(`
      (function early() {
        try { return 1; }
        finally { void 0; }
      })();`);
    const told = steps()
      .filter(({ stack }) => stack[0] === 'early()')
      .map(({ kind, line }) => `${kind} ${line}`);
    assert.deepEqual(told, ['call 1', 'statement 2', 'putOffReturn 2', 'statement 3', 'return 2']);
  });

  test('only an await that has a caller says that it goes on', () => {
    const { ofKind } = traced('(async () => { await 1; await 2; })();');
    assert.deepEqual(
      ofKind('await').map(({ why }) => /its caller/.test(why)),
      [true, false],
    );
  });

  test('a generator is called by the function that loops over it, or delegates to it', () => {
    const { printing } = traced(`
      async function* inner() { console.log('first'); yield 1; console.log('second'); }
      async function* outer() { yield* inner(); }
      (async function loop() { for await (const value of outer()) continue; })();
      (function other() { console.log('other'); })();`);
    assert.deepEqual(printing('first').stack, ['inner()', 'outer()', 'loop()', 'main.js']);
    assert.deepEqual(printing('other').stack, ['other()', 'main.js']);
    assert.equal(printing('second').stack[0], 'inner()');
    assert.ok(!printing('second').stack.includes('main.js'));
  });

  test('the packages in a bundle are not stepped through, unless that is asked for', () => {
    const cwd = folderWith({
      'main.js': "import { call } from 'call';\ncall(function own() {\n  console.log('own');\n});",
      'node_modules/call/index.js': 'export function call(callback) { callback(); }',
    });
    buildSync({
      entryPoints: ['main.js'],
      outfile: 'bundle.js',
      bundle: true,
      format: 'esm',
      sourcemap: true,
      absWorkingDir: cwd,
    });
    const stackWith = (...options) =>
      trace(['--enable-source-maps', ...options, 'bundle.js'], { cwd }).printing('own').stack;
    assert.deepEqual(stackWith(), ['own()', 'main.js']);
    assert.deepEqual(stackWith('--trace-packages'), ['own()', 'call()', 'main.js']);
  });

  test('a cycle leaves the heap with its frame', () => {
    const { printing } = traced("(function () { const ring = {}; ring.self = ring; })(); console.log('after');");
    assert.deepEqual(printing('after').heap, []);
  });
});

describe('timers', () => {
  for (const host of ['node', 'browser']) {
    test(`one comes due during a busy loop, and waits, on ${host}`, () => {
      const { printing } = traced(
        `
        setTimeout(function due() {}, 10);
        for (const start = Date.now(); Date.now() - start < 50; );
        console.log('busy');`,
        '--host',
        host,
      );
      assert.deepEqual(printing('busy').ready.timers, ['due()']);
    });
  }

  test('one that is cancelled later has its place until then', () => {
    const { printing } = traced(`
      setTimeout(function first() { console.log('first'); clearTimeout(timer); }, 5);
      const timer = setTimeout(function second() {}, 5);
      setTimeout(function third() {}, 5);`);
    assert.deepEqual(printing('first').ready.timers, ['second()', 'third()']);
  });
});

describe('the DOM', () => {
  const page = () =>
    traceWithTrees(path.join(ROOT, 'tests/cli/fixtures/trace/tree.html'), [
      '--type',
      '#name',
      'Ada',
      '--click',
      '#box',
    ]);

  test('is the real tree, with what was typed and ticked', () => {
    const { run, trees } = page();
    assert.deepEqual([showsTheRealTree(run), trees], [[], 6]);
    const rows = viewer.rowsAfter(run.threads[0], run.threads[0].dom.length);
    assert.deepEqual(rows.map(({ state }) => state).filter(Boolean), ['value: "Ada"', 'checked', 'selected: 1']);
    assert.equal(rows[0].tag, '<html class="dark">');
  });

  test('marks what has changed, and shows what has gone', () => {
    const rows = (text) =>
      [...text].map((letter) => ({ depth: 0, tag: letter === '-' ? '<hr>' : '<li>', text: letter, state: '' }));
    const marks = { changed: '+', removed: '~', undefined: '' };
    const changes = (before, now) =>
      viewer
        .withChanges(rows(now), rows(before))
        .map(({ text, change }) => marks[change] + text)
        .join(' ');
    assert.equal(changes('abc', 'ac'), 'a ~b c');
    assert.equal(changes('abc', 'ab'), 'a b ~c');
    assert.equal(changes('abc', 'xbcy'), '+x b c +y');
    assert.equal(changes('abc', 'cab'), '+c a b ~c');
    assert.equal(changes('aab', 'abb'), 'a +b b');
    assert.equal(changes('a-c', 'axc'), 'a ~- +x c');
  });

  test('the check of it can fail', () => {
    const { run } = page();
    for (const { value } of run.threads[0].dom) value.text = value.text.replace('checked', 'checkeD');
    assert.match(showsTheRealTree(run)[0], /checkeD/);
  });
});

test('the checks of queues, parents and sentences can fail', () => {
  const { run } = traced('setImmediate(() => {}); setTimeout(() => {}, 50); queueMicrotask(() => {});');
  const [, microtask, immediate] = run.operations;
  const misnamed = (moment) => viewer.whyNext(moment).replace('so `setImmediate` has', 'so `setTimeout` has');
  assert.equal(namesTheNextTask(run, misnamed).length, 1);
  microtask.queuedAt = microtask.beginAt;
  assert.match(runsFromItsQueue(run)[0], /^microtask .* was not at the head/);
  immediate.parent = undefined;
  assert.match(hasParents(run)[0], /^setImmediate .* has no parent/);
});

test('a trace that the first release stored opens whole', () => {
  const [stored] = JSON.parse(fs.readFileSync(path.join(ROOT, 'tests/cli/fixtures/trace/format-1.json'), 'utf8')).runs;
  const run = viewer.buildRun(stored);
  assert.deepEqual(faultsOf(run), []);
  assert.deepEqual(
    run.outputs.map(({ at }) => viewer.kindLabel(run.steps[at].operation)),
    ['script', 'microtask', 'setTimeout'],
  );
});

describe('the last step', () => {
  const last = ({ run }) => shownAt(run, run.steps.length - 1);

  test('names the error that a failed run has printed, and marks its line', () => {
    for (const host of ['node', 'browser']) {
      for (const [code, error] of [
        ['1;\nx(;', 'SyntaxError'],
        ['setTimeout(() => {\n  null.x;\n});', 'TypeError'],
      ]) {
        const { line, why } = last(traced(code, '--host', host));
        assert.equal(line, 2, `${error} on ${host}`);
        assert.match(why, new RegExp(`exit status 1, after \`${error}`));
      }
    }
  });

  test('blames no error that was caught, and marks the line that is stuck', () => {
    assert.equal(last(traced('try { null.x; } catch {}\nprocess.exitCode = 1;')).line, undefined);
    const cwd = folderWith({ 'main.js': '1;\nfor (;;);' });
    assert.equal(last(trace(['--stuck-after', '200ms', 'main.js'], { cwd })).line, 2);
  });
});

test('a module is one file under its plain name, also if it was first tried as a script', () => {
  const cwd = folderWith({ 'ça va/a%20 é.js': 'export {};\nsetTimeout(() => {});' });
  const { run } = trace(['ça va/a%20 é.js'], { cwd });
  assert.deepEqual(
    run.files.map(({ name, path }) => [name, path]),
    [['a%20 é.js', fs.realpathSync(path.join(cwd, 'ça va/a%20 é.js'))]],
  );
  assert.equal(viewer.placeLabel(run, viewer.queuedPlace(run.operations.at(-1))), 'line 2');
});

test('the console has what was printed, also a character that is cut between two writes', () => {
  const { run, stdout } = traced(
    "for (const byte of Buffer.from('né 中\\n')) process.stdout.write(Buffer.of(byte)); console.log('中'.repeat(6000));",
  );
  assert.deepEqual(showsWhatWasPrinted(run, stdout), []);
  assert.equal(showsWhatWasPrinted(run, `${stdout}more`).length, 1);
});

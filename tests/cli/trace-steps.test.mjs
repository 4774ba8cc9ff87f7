// What a trace shows at chosen steps: the stack, the queues, variables and the heap.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { folderWith, ROOT } from './rondo.mjs';
import { trace } from './trace-model.mjs';

const LOG = 'console.log()';

function expect(shown, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, shown[key]])), expected);
}

const classics = {
  'nested-calls.js'({ steps, printing }) {
    const stack = ['area()', 'square()', 'nested-calls.js'];
    const box = 'Object {width: 5, height: 5}';
    const returning = steps().find(({ kind }) => kind === 'return');
    expect(returning, { line: 3, stack, variables: { box: 'Object', margin: '2' }, heap: [box], ready: {} });
    assert.match(returning.why, /returns `35`/);
    expect(printing('area 35'), { line: 9, stack: ['nested-calls.js'], heap: [] });
  },
  'chain-before-timer.js'({ printing, starting }) {
    const [first, second] = ["() => console.log('first link')", "() => console.log('second link')"];
    expect(printing('top'), { stack: ['chain-before-timer.js'], ready: {}, outside: {} });
    expect(printing('bottom'), { ready: { microtasks: [first] }, outside: { timers: [LOG] } });
    expect(printing('first link'), { stack: [first], ready: {}, operation: 'microtask' });
    assert.match(starting('second link').why, /microtask runs before the next task/);
    expect(printing('second link'), { stack: [second], outside: { timers: [LOG] } });
    expect(printing('timer'), { phase: 'timers', stack: [], ready: {}, outside: {} });
  },
  'await-splits-a-function.js'({ printing, starting }) {
    const [name] = printing('before await').stack;
    expect(printing('before await'), { stack: [name, 'await-splits-a-function.js'], ready: {} });
    expect(printing('bottom'), { stack: ['await-splits-a-function.js'], ready: { microtasks: [`rest of ${name}`] } });
    expect(starting('after await'), { line: 4, stack: [name], ready: {}, outside: { timers: [LOG] } });
  },
  'equal-timers-and-a-tick.js'({ printing, starting }) {
    const opening = printing('opening tick');
    expect(opening, { operation: 'nextTick', line: 8, variables: { DELAY: '30' }, ready: {} });
    assert.equal(opening.outside.timers.length, 2);
    expect(printing('first timer'), { phase: 'timers', ready: { timers: [LOG] }, outside: {} });
    expect(starting('its tick'), { operation: 'nextTick', stack: [], ready: { timers: [LOG] } });
  },
  'read-then-timer-and-immediate.js'({ printing, starting }) {
    const waiting = Object.keys(printing('reaction in the script').outside);
    assert.deepEqual(waiting, ['timers', 'pool']);
    expect(printing('reaction in the early timer'), { phase: 'timers', operation: 'microtask', stack: [] });
    const immediate = starting('immediate after the read');
    expect(immediate, { phase: 'check', ready: {}, outside: { timers: [LOG] } });
    assert.match(immediate.why, /Check comes straight after poll/);
  },
  'shorter-timer-first.js'({ run, printing }) {
    expect(printing('bottom'), { stack: ['shorter-timer-first.js'], ready: {}, outside: { timers: [LOG, LOG] } });
    expect(printing('short timer'), { phase: 'timers', stack: [], outside: { timers: [LOG] } });
    const timers = run.operations.filter(({ queue }) => queue === 'timers');
    assert.deepEqual(
      timers.map(({ deadline, place }) => [deadline, place.split(':').at(-1)]),
      [
        [1, '3'],
        [200, '2'],
      ],
    );
  },
  'timer-or-immediate.js'({ steps, printing }) {
    const scriptEnd = steps().find(({ kind }) => kind === 'end');
    expect(scriptEnd, { stack: [], ready: { immediates: [LOG] }, outside: { timers: [LOG] } });
    expect(printing('timer'), { phase: 'timers', ready: { immediates: [LOG] } });
    expect(printing('immediate'), { phase: 'check', ready: {}, outside: {} });
  },
  'two-timers-with-promises.js'({ printing, starting }) {
    const executor = printing('script executor');
    expect(executor, { variables: { word: '"script executor"' }, ready: {} });
    assert.deepEqual([executor.stack.length, executor.stack[0], executor.outside.timers.length], [4, 'say()', 1]);
    const reaction = starting('first timer reaction');
    expect(reaction, { stack: ["() => say(name + ' reaction')"], variables: { name: '"first timer"' } });
    assert.equal(reaction.ready.timers.length, 1);
  },
};

describe('the classics', () => {
  const folder = path.join(ROOT, 'tests/cases/classics');
  for (const name of fs.readdirSync(folder).filter((file) => file.endsWith('.js'))) {
    test(name, () => classics[name](trace([path.join(folder, name)])));
  }
});

function traceOf(files, ...options) {
  return trace([...options, Object.keys(files)[0]], { cwd: folderWith(files) });
}

test('a tick says that it goes ahead of promises', () => {
  const { starting } = trace(['examples/loops/ticks.js']);
  assert.match(starting('tick 1').why, /`nextTick` runs before promises/);
  assert.match(starting('promise 2').why, /even `nextTick` has to wait/);
});

test('Node 10 keeps microtasks waiting through a list of timers', () => {
  const second = trace(['--host', 'node10', 'examples/loops/two-timers.js']).starting('timer b');
  assert.equal(second.ready.microtasks.length, 1);
  assert.match(second.why, /Node 10/);
});

test('an object outlives its frame, and leaves when nothing holds it', () => {
  const { printing } = traceOf({
    'main.js': `
      function start() {
        const kept = { name: 'kept' }, dropped = [1], cycle = new Map();
        cycle.set('self', cycle);
        setTimeout(() => console.log(kept.name));
        setTimeout(() => console.log('later'));
      }
      start();`,
  });
  expect(printing('kept'), { variables: { kept: 'Object' }, heap: ['Object {name: "kept"}'] });
  expect(printing('later'), { heap: [] });
});

test('blocks, private fields and promises show their values', () => {
  const { printing } = traceOf({
    'main.js': `
      class Counter { #count = 3; }
      for (const index of [7]) {
        const counter = new Counter(), done = Promise.resolve(1);
        console.log('inside');
      }
      console.log('outside');`,
  });
  const variables = { Counter: 'ƒ Counter', index: '7', counter: 'Counter', done: 'Promise' };
  expect(printing('inside'), { variables, heap: ['Counter {#count: 3}', 'Promise {fulfilled: 1}'] });
  expect(printing('outside'), { variables: { Counter: 'ƒ Counter' } });
});

test('an exception takes frames off the stack', () => {
  const { steps, printing } = traceOf({
    'main.js': `
      function inner() { throw new Error('x'); }
      function outer() { inner(); }
      try { outer(); } catch { console.log('caught'); }`,
  });
  const thrown = steps().filter(({ kind }) => kind === 'throw');
  assert.deepEqual(
    thrown.map(({ stack }) => stack[0]),
    ['inner()', 'outer()'],
  );
  expect(printing('caught'), { stack: ['main.js'] });
});

test('it follows calls across modules, and packages only when asked', () => {
  const files = {
    'main.mjs': "import { own } from './own.mjs'; import call from 'call'; await 0; call(own);",
    'own.mjs': "export function own() {\n  console.log('own');\n}",
    'node_modules/call/index.js': 'module.exports = function call(callback) { callback(); };',
  };
  expect(traceOf(files).printing('own'), { line: 2, stack: ['own()', 'main.mjs'] });
  expect(traceOf(files, '--trace-packages').printing('own'), { stack: ['own()', 'call()', 'main.mjs'] });
});

test('a cleared timer leaves its queue', () => {
  const { printing } = traceOf({
    'main.js':
      "const timer = setTimeout(function late() {}, 9); console.log('set'); clearTimeout(timer); console.log('gone');",
  });
  expect(printing('set'), { outside: { timers: ['late()'] } });
  expect(printing('gone'), { outside: {} });
});

test('a real click drains microtasks between listeners, and click() does not', () => {
  const real = trace(['--click', '#like', 'examples/loops/click.html']);
  expect(real.printing('listener a'), { line: 7, phase: 'task' });
  assert.match(real.starting('microtask a').why, /ahead of this task’s next callback/);
  const scripted = trace(['--click', '#proxy', 'examples/loops/click.html']).printing('listener b');
  assert.deepEqual([scripted.stack.length, scripted.ready.microtasks.length], [2, 1]);
});

test('a frame waits in its queue until the rendering step', () => {
  const { printing } = trace(['--click', 'button', 'examples/loops/frame.html']);
  assert.deepEqual(Object.keys(printing('microtask').ready), ['frames']);
  expect(printing('frame shows "Saving…"'), { phase: 'render', line: 11 });
});

test('a page as Windows saves it has its scripts on the right lines, and its handlers apart', () => {
  const lines = [
    '\ufeff<P>é😀',
    '<SCRIPT>',
    "console.log('one')",
    '</SCRIPT>',
    `<A ONCLICK="console.log('two')">x</A>`,
  ];
  const { run, printing } = traceOf({ 'my pagé.HTML': lines.join('\r\n') }, '--click', 'a');
  assert.deepEqual([printing('one').line, printing('two').stack, run.files.length], [3, ['[onclick]'], 2]);
});

test('each requested frame callback is an entry of its own', () => {
  const { printing } = traceOf({
    'main.html': `<script>
      requestAnimationFrame(function first() { console.log('first'); });
      cancelAnimationFrame(requestAnimationFrame(function never() {}));
      requestAnimationFrame(function second() {});
      requestIdleCallback(function lazy() { console.log('lazy'); });
    </script>`,
  });
  expect(printing('first'), { phase: 'render', ready: { frames: ['second()'], idle: ['lazy()'] } });
  expect(printing('lazy'), { phase: 'idle', operation: 'requestIdleCallback', ready: {} });
});

for (const world of [[], ['--real']]) {
  test(`a worker has a thread of its own ${world}`, () => {
    const files = {
      'main.js': `
        const worker = new (require('worker_threads').Worker)('./worker.js');
        worker.on('message', function receive(value) { console.log(value); });`,
      'worker.js': "function answer() { return 42; }\nrequire('worker_threads').parentPort.postMessage(answer());",
    };
    const { run, steps, printing } = traceOf(files, ...world);
    expect(
      steps().find(({ stack }) => stack[0] === 'answer()'),
      { thread: 1, stack: ['answer()', 'worker.js'] },
    );
    expect(printing('42'), { thread: 0, stack: ['receive()'], variables: { value: '42' } });
    const { place, parent } = run.steps[run.outputs[0].at].operation;
    assert.match(place, /worker\.js:2$/);
    assert.deepEqual([parent.thread.number, parent.parent.thread.number], [1, 0]);
  });
}

/** A file of tests that runs in a process of its own. */
import { decodeLine } from './child-events';
import { failure, type TestEvent } from './events';
import type { Harness } from './harness';
import { CHILD_CONTEXT, type Settings } from './settings';
import { Test } from './tree';

export interface ChildSettings {
  argv: string[];
  execArgv: string[];
  cwd: string;
  env?: object;
  workerId: number;
}

type Output = { setEncoding(name: string): Output; on(type: string, listener: (text: string) => void): Output };
type Child = { stdout: Output; stderr: Output; on(type: string, listener: AnyFunction): Child };

const process = binding('loop').node.process();

/** These come as they happen. The others wait for their file's turn. */
const UNORDERED = ['test:enqueue', 'test:dequeue', 'test:complete', 'test:log'];

/** The run's own options, and those that `flagsFor` gives anew. */
const NOT_INHERITED = /^--(?:eval|print|test|test-(?!update).*|experimental-test-tag-filter)$/;

function flagsFor(settings: Settings): string[] {
  const inherited = binding('options').readWords(false, ...process.execArgv) as NodeOption[];
  const { testNamePatterns, testSkipPatterns, testTagFilters, timeout, randomSeed, only, forceExit } = settings;
  const options: [name: string, value?: unknown][] = [
    ...inherited.filter(([name]) => !NOT_INHERITED.test(name)),
    ...Object.entries({
      '--test-name-pattern': testNamePatterns,
      '--test-skip-pattern': testSkipPatterns,
      '--experimental-test-tag-filter': testTagFilters,
      '--test-timeout': Number.isFinite(timeout) ? [Math.ceil(timeout as number)] : [],
      '--test-random-seed': randomSeed === undefined ? [] : [randomSeed],
      '--test-only': only ? [undefined] : [],
      '--test-force-exit': forceExit ? [undefined] : [],
    }).flatMap(([name, values]) => values.map((value): [string, unknown] => [name, value])),
  ];
  return options.map(([name, value]) => (value === undefined || value === '' ? name : `${name}=${value}`));
}

function eachLine(output: Output, take: (line: string) => void): void {
  let rest = '';
  output.setEncoding('utf8').on('end', () => rest && take(rest));
  output.on('data', (text) => {
    const lines = text.split(/(?<=\n)/);
    lines[0] = rest + lines[0];
    rest = text.endsWith('\n') ? '' : (lines.pop() as string);
    for (const line of lines) take(line);
  });
}

function runFile(harness: Harness, test: Test, { argv, execArgv, cwd, env, workerId }: ChildSettings): Promise<void> {
  const { spawn } = require<{ spawn(program: string, args: string[], options: object): Child }>('../child_process');
  const file = test.name;
  let hasFailedTests = false;
  function receive(event: TestEvent): void {
    event.data.entryFile = test.place?.file;
    hasFailedTests ||= event.type === 'test:fail' && event.data.nesting === 0 && event.data.todo === undefined;
    if (UNORDERED.includes(event.type)) harness.send(event);
    else test.relayed?.push(event);
    harness.report();
  }
  const child = spawn(process.execPath, [...flagsFor(harness.settings), ...execArgv, file, ...argv], {
    cwd,
    signal: test.context.signal,
    env: { ...(env ?? process.env), NODE_TEST_CONTEXT: CHILD_CONTEXT, NODE_TEST_WORKER_ID: `${workerId}` },
  });
  eachLine(child.stdout, (line) => decodeLine(line, file).forEach(receive));
  eachLine(child.stderr, (message) => receive({ type: 'test:stderr', data: { file, message } } as TestEvent));
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (exitCode: number | null, signal: string | null) => {
      const type = hasFailedTests ? 'subtestsFailed' : 'testCodeFailure';
      if (exitCode === 0) resolve();
      else reject(Object.assign(failure(type, 'test failed'), { exitCode, signal }));
    });
  });
}

export function addFile(harness: Harness, file: string, path: string, child: ChildSettings): void {
  const options = { signal: harness.settings.signal, timeout: Infinity };
  const body = () => runFile(harness, test, child);
  const test: Test = new Test(harness, harness.root, 'test', file, options, body, { file: path, line: 1, column: 1 });
  test.relayed = [];
  harness.root.add(test);
}

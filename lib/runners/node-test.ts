/** `node:test` is rondo's own, so each file simply runs, as under `node --test`. */
import { ENDING, USUAL_NAMES } from '../node/test/file-names';
import type { Test } from '../node/test/tree';
import { findFiles } from './files';
import { keepKnownInEnvironment, knownOptionsIn, optionsIn, WITH_VALUE } from './node-options';
import { escapePattern, passedInTap } from './real-runs';
import { type Project, type Runner, splitArguments, type Unit } from './runner';
import type { Running } from './session';
import { watchdogs } from './watchdog';

function units({ args, paths }: Project): Unit[] {
  const patterns = splitArguments(args, WITH_VALUE)[1];
  return findFiles(patterns.length > 0 ? patterns : USUAL_NAMES, paths, `**/*${ENDING}`).map((file) => ({ file }));
}

function run({ args }: Project, unit: Unit): void {
  const session: typeof import('./session') = require('./session');
  const { observer }: typeof import('../node/test/tree') = require('../node/test/tree');
  const file = unit.file as string;
  const started = new Map<Test, Running>();
  const parentOf = (test?: Test): Running | undefined => test && (started.get(test) ?? parentOf(test.parent));
  observer.current = {
    begins(test) {
      if (test.kind === 'suite') return true;
      const identity = { file, titles: test.path };
      if (test.options.skip) session.skipped(identity, parentOf(test));
      const running = test.options.skip ? undefined : session.begin(identity, parentOf(test));
      if (running) started.set(test, running);
      return running !== undefined;
    },
    ended(test) {
      const { error, options } = test;
      const running = started.get(test);
      const isOwn = error && !options.todo && error.failureType !== 'subtestsFailed';
      if (isOwn) session.fail(error.cause, running);
      if (running) session.end(running, Boolean(options.skip || options.todo));
      if (test.parent?.depth === -1 && !session.hasEnded()) session.caughtUp();
      return !session.hasEnded();
    },
    stuck: () => watchdogs.bark?.(),
    strayed: (error) => session.fail(error),
  };
  session.caughtUp();
  const host: typeof import('../node/host') = require('../node/host');
  keepKnownInEnvironment();
  host.start({ path: file, args: [], execArgv: knownOptionsIn(args), input: [] });
}

export const nodeTest: Runner = {
  majors: [0],
  packages: [],
  units,
  run,
  onNode({ args }, { file }, { titles: without }) {
    const options = optionsIn(args).filter(
      (option) => !/^--(test-(reporter|update|coverage)|watch|test$)/.test(option),
    );
    const skipped = without.map((title) => `--test-skip-pattern=^${escapePattern(title)}$`);
    return { args: [...options, ...skipped, '--test', '--test-reporter=tap', file], passed: passedInTap };
  },
};

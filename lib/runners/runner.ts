/** What `rondo test` asks of the adapter for a test framework. */

export interface Project {
  root: string;
  runner: string;
  /** The runner's major version, or 0 for Node's own. */
  major: number;
  /** The runner's arguments in the project's test script, with the globs expanded that a shell would. */
  args: string[];
  /** The options that the script gives Node ahead of the runner. */
  nodeArgs: string[];
  /** The files and folders that the user has named, from the root. */
  paths: string[];
}

/** What the real runner gives a process of its own: one file, or with no `file` all of them. */
export interface Unit {
  file?: string;
  /** Of several that one configuration has. */
  project?: string;
  /** The helper's number for it. */
  index?: number;
  /** It runs in a stand-in for its environment, so a failure is worth trying in the real one. */
  hasStandIn?: boolean;
}

export interface Identity {
  file: string;
  titles: string[];
}

/** What the simulation has refused, and so is not to run for real: tests by their own titles, and other files. */
export interface Refused {
  titles: string[];
  files: string[];
}

/** A run of one file by the real runner on Node. */
export interface RealRun {
  args: string[];
  env?: Record<string, string>;
  /** Whether the test has passed, by the run's standard output or the file that it was to write. */
  passed(test: Identity, report: string): boolean;
}

export interface Runner {
  /** Those that `tests/suites` tries. An adapter leans on parts of its framework that are no API. */
  majors: number[];
  /** Those that read the clock only for the runner's report. */
  packages: string[];
  /** What it makes in the project as it reads the configuration, and leaves there. */
  scratch?: string[];
  /** All files run in one process. */
  sharesProcess?: boolean;
  /** Without it, the helper of the runner's name finds the units on Node, and stays to answer questions. */
  units?(project: Project): Unit[];
  /** In the simulation: runs the unit's tests, and tells ./session of them. */
  run(project: Project, unit: Unit): unknown;
  /** Undefined if it cannot leave those out. `report` is a path for files of its own. */
  onNode(project: Project, unit: Unit & { file: string }, without: Refused, report: string): RealRun | undefined;
}

export const RUNNERS: Record<string, () => Runner> = {
  vitest: () => require<typeof import('./vitest')>('./vitest').vitest,
  jest: () => require<typeof import('./jest')>('./jest').jest,
  mocha: () => require<typeof import('./mocha')>('./mocha').mocha,
  ava: () => require<typeof import('./ava')>('./ava').ava,
  tape: () => require<typeof import('./tape')>('./tape').tape,
  node: () => require<typeof import('./node-test')>('./node-test').nodeTest,
};

export const isUnder = (file: string, paths: string[]): boolean =>
  paths.length === 0 || paths.some((path) => path === '' || file === path || file.startsWith(`${path}/`));

/** Splits a command line into its options and the rest. `withValue` matches the options that take the next word. */
export function splitArguments(args: string[], withValue: RegExp): [options: string[], operands: string[]] {
  const isOption = (word: string, at: number) => word[0] === '-' || withValue.test(args[at - 1] ?? '');
  return [args.filter(isOption), args.filter((word, at) => !isOption(word, at))];
}

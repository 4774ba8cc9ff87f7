/** Finds the project around the working folder, and its test runner. */
import { kindOf, readText, realPath } from '../base/files';
import { folderOfPackage, manifestIn } from '../runners/packages';
import { type Project, RUNNERS } from '../runners/runner';
import { type Command, commandsOf } from './script';
import { Problem, path, process } from './system';

interface Manifest {
  version: string;
  scripts?: Record<string, string>;
  dependencies?: object;
  devDependencies?: object;
}

const NAMES = Object.keys(RUNNERS);
const CHOICES = `${NAMES.slice(0, -1).join(', ')} or ${NAMES.at(-1)}`;

export function findRoot(): string {
  const start = realPath('.');
  for (let folder = start; folder !== '/'; folder = path.dirname(folder)) {
    if (kindOf(`${folder}/package.json`)) return folder;
  }
  return start;
}

function readManifest(root: string): Partial<Manifest> {
  try {
    return (kindOf(`${root}/package.json`) && manifestIn<Manifest>(root)) || {};
  } catch (error) {
    throw new Problem(`cannot read ${root}/package.json: ${(error as Error).message}.`);
  }
}

/** The commands that a runner may stand behind. */
const WRAPPER = /^(c8|nyc|istanbul|covert|npx|npm|pnpm|yarn|(cross-)?env|dotenvx?|node|tsx|ts-node)$/;

/** Its name, the words after it, and the options for Node before it. */
function runnerIn({ words }: Command): [name: string, args: string[], nodeArgs: string[]] | undefined {
  const names = words.map((word) => path.basename(word).replace(/^(_|ts-(?=mocha))|\.[cm]?js$/g, ''));
  const node = names.findIndex((name) => name === 'node' || name === 'tsx');
  for (const [at, name] of names.entries()) {
    const args = words.slice(at + 1);
    if (at > 0 && !WRAPPER.test(names[0])) break;
    if (at === node && args.includes('--test')) return ['node', args, []];
    if (name === 'borp') return ['node', args.filter((arg) => /^[^-].*[*/]/.test(arg)), []];
    if (name !== 'node' && NAMES.includes(name)) {
      return [name, args.filter((arg) => arg !== '--'), node >= 0 && node < at ? words.slice(node + 1, at) : []];
    }
  }
  return undefined;
}

function guessRunner({ dependencies, devDependencies }: Partial<Manifest>, project: Project): string {
  const listed = NAMES.find((name) => name !== 'node' && name in { ...dependencies, ...devDependencies });
  const usesOwn = () =>
    RUNNERS.node()
      .units?.(project)
      .some(({ file }) => readText(file as string).includes('node:test'));
  const found = listed ?? (usesOwn() ? 'node' : undefined);
  if (found) return found;
  throw new Problem(
    `found no test runner in ${project.root}: package.json names none, and no test file imports node:test. ` +
      `rondo test works with ${CHOICES}; name one with --runner.`,
  );
}

function majorOf(runner: string, root: string): number {
  if (runner === 'node') return 0;
  const folder = folderOfPackage(runner, root);
  if (!folder) throw new Problem(`${runner} is not installed in ${root}. Run npm install.`);
  const { version } = manifestIn<Manifest>(folder);
  const { majors } = RUNNERS[runner]();
  const major = Number.parseInt(version, 10);
  if (majors.includes(major)) return major;
  throw new Problem(
    `this project has ${runner} ${version}, and rondo has been tried only with ${majors[0]} to ${majors.at(-1)}.`,
  );
}

/** Moves into the project, and sets the variables that its test script does. */
export function openProject(given: string[], chosen: string | undefined): Project {
  if (chosen === 'node:test') return openProject(given, 'node');
  if (chosen !== undefined && !NAMES.includes(chosen)) throw new Problem(`--runner needs ${CHOICES}, not '${chosen}'.`);
  const root = findRoot();
  const paths = given.map((each) => {
    if (!kindOf(each)) throw new Problem(`there is no file or folder ${each}.`);
    return path.relative(root, realPath(each));
  });
  process.chdir(root);
  const manifest = readManifest(root);
  const scripts = manifest.scripts ?? {};
  const others = Object.keys(scripts).filter(
    (name) => /^(test|unit)\b/.test(name) && !/watch|cov|e2e|ui|debug/.test(name),
  );
  const command = ['test', ...others]
    .flatMap((name) => commandsOf(scripts, name))
    .find((each) => runnerIn(each) && (chosen ?? runnerIn(each)?.[0]) === runnerIn(each)?.[0]);
  const [named, args = [], nodeArgs = []] = (command && runnerIn(command)) ?? [];
  Object.assign(process.env, command?.env);
  const project = { root, runner: '', major: 0, args, nodeArgs, paths };
  project.runner = chosen ?? named ?? guessRunner(manifest, project);
  project.major = majorOf(project.runner, root);
  return project;
}

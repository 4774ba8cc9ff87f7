/** Node's own options, which a test script or a runner gives to the process that runs the tests. */
import { takeOverLoader } from '../loader/modules/packages';
import { splitArguments } from './runner';

export const WITH_VALUE =
  /^(-r|-C|--(require|import|loader|experimental-loader|conditions|env-file|test-(?!only|force|update)[\w-]+))$/;

/** Each with its value after `=`. */
export function optionsIn(args: string[]): string[] {
  const long = (word: string) => ({ '-r': '--require', '-C': '--conditions' })[word] ?? word;
  return splitArguments(args, WITH_VALUE)[0].flatMap((word, at, words) =>
    WITH_VALUE.test(word) ? [`${long(word)}=${words[at + 1]}`] : word[0] === '-' ? [word] : [],
  );
}

/** The rest are for the runner's main process, or for V8. A test that needs one then fails here and passes on Node. */
export const knownOptionsIn = (args: string[]): string[] =>
  optionsIn(args).filter(
    (option) =>
      typeof binding('options').readWords(false, option) !== 'string' &&
      !option.startsWith('--test-reporter') &&
      !takeOverLoader(option.replace(/^.*?=/, '')),
  );

/** The same goes for NODE_OPTIONS. */
export function keepKnownInEnvironment(): void {
  const { env } = require<NodeProcess>('../node/process');
  if (typeof binding('options').readText(env.NODE_OPTIONS ?? '') !== 'string') return;
  env.NODE_OPTIONS = knownOptionsIn((env.NODE_OPTIONS as string).trim().split(/\s+/)).join(' ');
}

/** Applies these and NODE_OPTIONS, and loads the modules that they name. */
export function applyNodeOptions(args: string[]): Promise<void> {
  const options: typeof import('../node/process/options') = require('../node/process/options');
  const { preload }: typeof import('../loader/modules/preload') = require('../loader/modules/preload');
  keepKnownInEnvironment();
  options.applyOptions(options.readMainOptions(knownOptionsIn(args)));
  return new Promise((resolve) => preload(resolve));
}

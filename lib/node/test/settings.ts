/** How a run goes. The names are those of `run()`'s options. */
import { hasOption, optionValues } from '../../base/node-options';
import { validateUint32 } from '../../base/validate';
import { toPattern } from './filter';
import type { Options } from './options';

export interface Settings extends Pick<Options, 'concurrency' | 'signal' | 'timeout'> {
  testNamePatterns: RegExp[];
  testSkipPatterns: RegExp[];
  testTagFilters: string[];
  /** Only what is marked `only` runs. */
  only: boolean;
  /** A mark counts without `only`, as it does for a file that is run by itself. */
  heedsMarks: boolean;
  forceExit: boolean;
  /** If there is one, tests start in a random order. */
  randomSeed?: number;
  globalSetupPath?: string;
}

/** The value of NODE_TEST_CONTEXT in a process that runs one file for another. */
export const CHILD_CONTEXT = 'child-rondo';

export const isChild = () => binding('loop').node.process().env.NODE_TEST_CONTEXT === CHILD_CONTEXT;

export const lastValue = (option: string) => optionValues(option).at(-1);

export const newSeed = () => Math.floor(Math.random() * 2 ** 32);

export function commandLineSettings(): Settings {
  const given = lastValue('--test-random-seed');
  const seed = given === undefined ? undefined : Number(given);
  if (seed !== undefined) validateUint32(seed, '--test-random-seed');
  return {
    testNamePatterns: optionValues('--test-name-pattern').map(toPattern),
    testSkipPatterns: optionValues('--test-skip-pattern').map(toPattern),
    testTagFilters: optionValues('--experimental-test-tag-filter'),
    only: hasOption('--test-only'),
    heedsMarks: !isChild(),
    forceExit: hasOption('--test-force-exit'),
    timeout: Number(lastValue('--test-timeout')) || undefined,
    randomSeed: seed ?? (hasOption('--test-randomize') ? newSeed() : undefined),
    globalSetupPath: isChild() ? undefined : lastValue('--test-global-setup'),
  };
}

/** Mulberry32, which Node uses too, so that a seed gives the same order on both. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    const bits = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61));
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

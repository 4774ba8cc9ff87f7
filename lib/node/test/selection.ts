/** Which tests the filters let through. */
import type { Settings } from './settings';
import type { Test } from './tree';

type Holds = (test: Test) => boolean;

function matches(test: Test, patterns: RegExp[]): boolean {
  return patterns.some((pattern) => test.name.search(pattern) >= 0 || test.path.join(' ').search(pattern) >= 0);
}

const isInside = (test: Test | undefined, holds: Holds): boolean =>
  test?.parent !== undefined && (holds(test) || isInside(test.parent, holds));

const contains = (test: Test, holds: Holds): boolean =>
  holds(test) || (test.kind === 'suite' && test.children.some((child) => contains(child, holds)));

const isMarked = (test: Test) => Boolean(test.options.only);

export function selector({ testNamePatterns, testSkipPatterns, testTagFilters, only, heedsMarks }: Settings): Holds {
  const filters = testTagFilters.map((expression, at) =>
    require<typeof import('./tags')>('./tags').toTagFilter(expression, `options.testTagFilters[${at}]`),
  );
  const isNamed = (test: Test) => matches(test, testNamePatterns);
  const isTagged = (test: Test) => filters.every((filter) => filter(test.tags));
  return (test) => {
    const parent = test.parent as Test;
    const wantsMark = parent.runsOnlyMarked || (only && !parent.parent) || test.options.only === false;
    if (only || heedsMarks) {
      if (wantsMark && !contains(test, isMarked)) return false;
    } else if (isMarked(test) || parent.runsOnlyMarked) {
      test.diagnostics.push("'only' and 'runOnly' require the --test-only command-line option.");
    }
    if (matches(test, testSkipPatterns) || !contains(test, isTagged)) return false;
    return testNamePatterns.length === 0 || isInside(test, isNamed) || contains(test, isNamed);
  };
}

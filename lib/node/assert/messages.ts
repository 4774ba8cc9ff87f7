/** The messages of failed comparisons, worded as Node's. */
import { isNonCallableObject, isObject } from '../../base/values';
import { inspect } from '../../base/inspect/inspect';
import { type Change, diffItems } from './diff';

const HEADINGS: Record<string, string> = {
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  partialDeepStrictEqual: 'Expected values to be partially and strictly deep-equal:',
  strictEqual: 'Expected values to be strictly equal:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
};
const MOST_LINES = 50;
const CONTEXT_LINES = 5;

/** An error is shown without its stack, which would only drown the difference. */
function withoutStack(error: Error): Error {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(error)), error);
  Object.defineProperty(copy, 'message', { value: error.message });
  if (!Object.hasOwn(error, 'cause')) return copy;
  return Object.defineProperty(copy, 'cause', {
    value: error.cause instanceof Error ? withoutStack(error.cause) : error.cause,
  });
}

function show(value: unknown): string {
  return inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: null,
    sorted: true,
    getters: true,
  });
}

function printChanges(changes: Change[]): { text: string; hasSkipped: boolean } {
  const lines: string[] = [];
  let hasSkipped = false;
  for (let start = 0, end = 0; start < changes.length; start = end) {
    const [change] = changes[start];
    while (changes[end]?.[0] === change) end++;
    const mark = change === 0 ? ' ' : change < 0 ? '-' : '+';
    let run = changes.slice(start, end).map(([, line]) => `${mark} ${line}`);
    if (change === 0 && end === changes.length) run = run.slice(0, CONTEXT_LINES);
    else if (change === 0 && run.length > CONTEXT_LINES + 2) {
      run = [...run.slice(0, CONTEXT_LINES), '...', run[run.length - 1]];
      hasSkipped = true;
    }
    lines.push(run.join('\n'));
  }
  return { text: `\n${lines.join('\n').trimEnd()}`, hasSkipped };
}

/** For two values that each take one line. */
function shortDifference(actual: unknown, expected: unknown, left: string, right: string): string {
  const quotes = [actual, expected].filter((value) => typeof value === 'string').length;
  if (left.length + right.length - 2 * quotes <= 12 && (actual !== 0 || expected !== 0))
    return `\n${left} !== ${right}\n`;
  let shared = 0;
  while (shared < left.length && left[shared] === right[shared]) shared++;
  const hasPointer = quotes === 2 && left.length + right.length <= 80 && shared >= 3 && shared < left.length;
  return `+ actual - expected\n\n+ ${left}\n- ${right}${hasPointer ? `\n${' '.repeat(shared + 2)}^` : ''}\n`;
}

function difference(
  actual: unknown,
  expected: unknown,
  operator: string,
  custom: string | undefined,
  isFull: boolean,
): string {
  const needsIdentity =
    operator === 'strictEqual' && isObject(actual) && typeof actual === typeof expected && expected !== null;
  const heading =
    custom || (needsIdentity ? 'Expected "actual" to be reference-equal to "expected":' : HEADINGS[operator]);
  const [left, right] = [show(actual), show(expected)];
  const [leftLines, rightLines] = [left.split('\n'), right.split('\n')];
  if (
    leftLines.length === 1 &&
    rightLines.length === 1 &&
    !(isNonCallableObject(actual) && isNonCallableObject(expected))
  ) {
    return `${heading}\n${shortDifference(actual, expected, left, right)}`;
  }
  if (left === right) {
    const isLong = !isFull && leftLines.length > MOST_LINES;
    const text = isLong ? `... Skipped lines\n${leftLines.slice(0, MOST_LINES).join('\n')}\n...}` : `\n${left}`;
    return `${custom || 'Values have same structure but are not reference-equal:'}\n${isLong ? '\n' : ''}${text}\n`;
  }
  const same = (a: string, b: string) => a === b || (isNonCallableObject(actual) && (a === `${b},` || b === `${a},`));
  const { text, hasSkipped } = printChanges(diffItems(leftLines, rightLines, same));
  return `${heading}\n+ actual - expected${hasSkipped ? '\n... Skipped lines' : ''}\n${text}\n`;
}

function unwantedEquality(actual: unknown, operator: string, isFull: boolean): string {
  const needsIdentity = operator === 'notStrictEqual' && isObject(actual);
  const heading = needsIdentity ? 'Expected "actual" not to be reference-equal to "expected":' : HEADINGS[operator];
  const lines = show(actual).split('\n');
  if (lines.length === 1) return `${heading}${lines[0].length > 5 ? '\n\n' : ' '}${lines[0]}`;
  return `${heading}\n\n${(!isFull && lines.length > MOST_LINES ? [...lines.slice(0, 46), '...'] : lines).join('\n')}\n`;
}

function looseComparison(actual: unknown, expected: unknown, operator: string, isFull: boolean): string {
  const cut = (text: string, most: number) => (!isFull && text.length > most ? `${text.slice(0, most - 3)}...` : text);
  const [whole, wholeExpected] = [show(actual), show(expected)];
  if (operator === 'notDeepEqual' && whole === wholeExpected) {
    return cut(`Expected "actual" not to be loosely deep-equal to:\n\n${whole}`, 1024);
  }
  const [left, right] = [cut(whole, 512), cut(wholeExpected, 512)];
  if (operator !== 'deepEqual' && operator !== 'notDeepEqual') return `${left} ${operator} ${right}`;
  const not = operator === 'deepEqual' ? '' : 'not ';
  return `Expected values ${not}to be loosely deep-equal:\n\n${left}\n\nshould ${not}loosely deep-equal\n\n${right}`;
}

/** `custom` is the program's own message, if it gave one. With `isFull`, long values are not cut. */
export function describeFailure(
  actual: unknown,
  expected: unknown,
  operator: string,
  custom: string | undefined,
  isFull: boolean,
): string {
  const areErrors = actual instanceof Error && expected instanceof Error && 'stack' in actual && 'stack' in expected;
  const [left, right] = areErrors ? [withoutStack(actual), withoutStack(expected)] : [actual, expected];
  if (operator in HEADINGS && !operator.startsWith('not')) return difference(left, right, operator, custom, isFull);
  return (
    custom ??
    (operator in HEADINGS ? unwantedEquality(left, operator, isFull) : looseComparison(left, right, operator, isFull))
  );
}

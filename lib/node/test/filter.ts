/** What `node:test` and Mocha share: the command line's filter, and the naming of a failure for `rondo explore`. */

/** `/source/flags`, or a source alone. */
export function toPattern(text: string | RegExp): RegExp {
  if (typeof text !== 'string') return text;
  const literal = /^\/(.*)\/([a-z]*)$/s.exec(text);
  try {
    return literal ? new RegExp(literal[1], literal[2]) : new RegExp(text);
  } catch (error) {
    return binding('loop').refuse(
      `the test name pattern ${text} is no regular expression: ${(error as Error).message}`,
    );
  }
}

/** `rondo test` judges each test by itself, and turns this off. */
export const failedTests = { areNoted: true };

export function noteFailedTest(name: string, error: unknown): void {
  if (!failedTests.areNoted) return;
  const { refuseIfUnsupported, show }: typeof import('../../loader/failure') = require('../../loader/failure');
  refuseIfUnsupported(error);
  binding('loop').noteFailure(`test failed: ${name}\n${show(error)}\n`);
}

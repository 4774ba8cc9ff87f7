/** What web-streams-polyfill has for `TypeError` and `RangeError`. On Node its errors get the codes that programs test. */

const { followsWebIdl } = binding('loop').rules;

/** The first pattern that fits the package's message decides. Some come with Node's own message, which programs log. */
const CODES: [pattern: RegExp, code: string, message?: string][] = [
  [/can only be used on/, 'INVALID_THIS'],
  [/^Illegal constructor/, 'ILLEGAL_CONSTRUCTOR'],
  [/is not iterable/, 'ARG_NOT_ITERABLE'],
  [/^highWaterMark is required/, 'MISSING_OPTION'],
  [/^options.min must be less/, 'OUT_OF_RANGE'],
  [
    /is not an? [\w ]+\.$|not a function|is required in|must be an? (array buffer view|Writ)|only respond with/,
    'INVALID_ARG_TYPE',
  ],
  [
    /^(Invalid|Size must|bytesWritten|The region|The buffer of|The strategy|options.min|autoAlloc|Cannot construct)/,
    'INVALID_ARG_VALUE',
  ],
  [/enumeration value|finite number|accepted range/, 'INVALID_ARG_VALUE'],
  [/exclusive reading|already has a reader|locked ReadableStream/, 'INVALID_STATE', 'ReadableStream is locked'],
  [/exclusive writing|already has a writer|locked WritableStream/, 'INVALID_STATE', 'WritableStream is locked'],
  [/^The stream is not in a state|do not close it again/, 'INVALID_STATE', 'Controller is already closed'],
  [/cannot be written to/, 'INVALID_STATE', 'WritableStream is closed'],
];

function withCodes(Type: ErrorConstructor) {
  // Not an arrow, since the package may construct it.
  return function (given: string): Error {
    if (followsWebIdl) return new Type(given);
    const [, code, message = given] = CODES.find(([pattern]) => pattern.test(given)) ?? [undefined, 'INVALID_STATE'];
    const { codedError }: typeof import('../../base/errors') = require('../../base/errors');
    return codedError(Type, `ERR_${code}`, code === 'INVALID_STATE' ? `Invalid state: ${message}` : message);
  };
}

export = { TypeError: withCodes(TypeError), RangeError: withCodes(RangeError) };

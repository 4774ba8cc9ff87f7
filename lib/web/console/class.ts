import { codedError } from '../../base/errors';
import type { InspectOptions } from '../../base/inspect/options';
import { validateInteger, validateObject, validateOneOf } from '../../base/validate';
import { type ConsoleMethods, createMethods } from './methods';
import { clearScreen, hasColors, type OutputStream, writeQuietly } from './streams';

interface Options {
  stdout: OutputStream;
  stderr?: OutputStream;
  ignoreErrors?: boolean;
  colorMode?: boolean | 'auto';
  inspectOptions?: InspectOptions;
  groupIndentation?: number;
}

const kMethods = Symbol('methods');
type Instance = ConsoleMethods & { _stdout: OutputStream; _stderr: OutputStream; [kMethods]: ConsoleMethods };
type Name = keyof ConsoleMethods;

const NAMES = Object.keys(createMethods({} as never)) as Name[];

function checkOptions({ stdout, stderr = stdout, colorMode, inspectOptions, groupIndentation }: Options): void {
  for (const [name, stream] of Object.entries({ stdout, stderr })) {
    if (typeof stream?.write === 'function') continue;
    throw codedError(
      TypeError,
      'ERR_CONSOLE_WRITABLE_STREAM',
      `Console expects a writable stream instance for ${name}`,
    );
  }
  if (colorMode !== undefined) validateOneOf(colorMode, 'colorMode', ['auto', true, false]);
  if (groupIndentation !== undefined) validateInteger(groupIndentation, 'groupIndentation', 0, 1000);
  if (inspectOptions === undefined) return;
  validateObject(inspectOptions as unknown, 'options.inspectOptions');
  if (inspectOptions.colors !== undefined && colorMode !== undefined) {
    const message = 'Option "options.inspectOptions.color" cannot be used in combination with option "colorMode"';
    throw codedError(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', message);
  }
}

// Not a class, since it may be called without `new`.
export function Console(this: Instance, first: Options | OutputStream, stderr?: OutputStream, ignoreErrors?: boolean) {
  if (!new.target) return Reflect.construct(Console, arguments) as Instance;
  const options =
    !first || 'write' in Object(first) ? ({ stdout: first, stderr, ignoreErrors } as Options) : (first as Options);
  checkOptions(options);
  const { colorMode = 'auto', inspectOptions, groupIndentation = 2 } = options;
  const streamOf = (descriptor: number) => (descriptor === 1 ? this._stdout : this._stderr);
  const methods = createMethods({
    self: this,
    groupIndentation,
    write(descriptor, text) {
      if (options.ignoreErrors ?? true) writeQuietly(streamOf(descriptor), text);
      else streamOf(descriptor).write(text);
    },
    inspectOptions: (descriptor) => ({
      colors: colorMode === 'auto' ? hasColors(streamOf(descriptor)) : colorMode,
      ...(inspectOptions instanceof Map ? inspectOptions.get(streamOf(descriptor)) : inspectOptions),
    }),
    clear: () => clearScreen(this._stdout),
  });
  const hidden = (value: unknown) => ({ value, writable: true, configurable: true });
  Object.defineProperties(this, {
    _stdout: hidden(options.stdout),
    _stderr: hidden(options.stderr ?? options.stdout),
    [kMethods]: hidden(methods),
  });
  // Bound, so that a method works apart from its console. A subclass's override is the one that gets bound.
  for (const name of NAMES) this[name] = Object.defineProperty(this[name].bind(this), 'name', { value: name });
  return this;
}

for (const name of NAMES) {
  // As a method, it is no constructor.
  Object.assign(Console.prototype, {
    [name](this: Instance, ...args: unknown[]) {
      const { methods }: typeof import('./global') = require('./global');
      (this[kMethods] ?? methods)[name](...args);
    },
  });
}

Object.defineProperty(Console, Symbol.hasInstance, {
  value(this: typeof Console, value: unknown) {
    return (
      (this === Console && value === binding('console').console) ||
      Function.prototype[Symbol.hasInstance].call(this, value)
    );
  },
});

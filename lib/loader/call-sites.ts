/** V8's stack trace API. The engine tells only a frame's name and place, so a site has no receiver and no function. */
import { type Frame, formatFrame, framesBelow } from './stack';
import { validateBoolean, validateInteger, validateObject } from '../base/validate';

export class CallSite {
  readonly #frame: Frame;

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  getFileName(): string | null {
    return this.#frame.file || null;
  }
  getScriptNameOrSourceURL(): string | null {
    return this.getFileName();
  }
  getLineNumber(): number | null {
    return this.#frame.line || null;
  }
  getColumnNumber(): number | null {
    return this.#frame.column || null;
  }
  getFunctionName(): string | null {
    return this.#frame.name || null;
  }
  getMethodName(): null {
    return null;
  }
  getTypeName(): null {
    return null;
  }
  getThis(): undefined {}
  getFunction(): undefined {}
  getEvalOrigin(): undefined {}
  getPromiseIndex(): null {
    return null;
  }
  isEval(): boolean {
    return this.#frame.file === '<input>';
  }
  isNative(): boolean {
    return false;
  }
  isToplevel(): boolean {
    return true;
  }
  isConstructor(): boolean {
    return this.#frame.isConstructor === true;
  }
  isAsync(): boolean {
    return false;
  }
  isPromiseAll(): boolean {
    return false;
  }
  toString(): string {
    return formatFrame(this.#frame);
  }
}

/** `util.getCallSites`. */
export function getCallSites(first: unknown = 10, second?: unknown) {
  const [count, options = {}] = typeof first === 'object' && second === undefined ? [10, first] : [first, second];
  validateObject(options, 'options');
  const { sourceMap = true } = options as { sourceMap?: unknown };
  validateBoolean(sourceMap, 'options.sourceMap');
  validateInteger(count, 'frameCount', 1, 200);
  const followsMap = sourceMap && Reflect.get(binding('loop').node.process(), 'sourceMapsEnabled');
  return framesBelow(getCallSites, count, followsMap).map(({ name, file, line, column }) => ({
    functionName: name,
    scriptName: file,
    lineNumber: line,
    columnNumber: column,
    column,
  }));
}

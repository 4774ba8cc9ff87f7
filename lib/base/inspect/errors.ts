/** An error is shown as its stack, and then the properties that the stack does not already tell. */
import type { Context } from './options';
import { keysOf, prefixOf, type Shape, type Subject } from './shapes';

const FRAME = '\n    at';

function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function stackOf(error: Error): string {
  const stack = attempt(() => error.stack);
  if (typeof stack === 'string' && stack !== '') return stack;
  return attempt(() => Error.prototype.toString.call(error)) ?? Object.prototype.toString.call(error);
}

/** A subclass that sets no `name` has its parent's in the stack. This puts the class's own there. */
function withClassName(stack: string, subject: Subject, name: unknown): string {
  let oldName = typeof name === 'string' ? name : 'Error';
  let fallback = 'Error';
  if (subject.className === null) {
    oldName = /^[A-Z][\w ()[\]-]*?(?=:|\n {4}at)|^\w*Error$/.exec(stack)?.[0] ?? '';
    fallback = oldName || fallback;
  } else if (!oldName.endsWith('Error') || !stack.startsWith(oldName) || /[^:\n]/.test(stack.charAt(oldName.length))) {
    return stack;
  }
  const newName = prefixOf(subject, fallback).slice(0, -1);
  const rest = stack.slice(oldName.length);
  if (!newName.includes(oldName)) return `${newName} [${oldName}]${rest}`;
  return oldName === '' ? `${newName}: ${stack}` : newName + rest;
}

/** Folds a run of more than three frames that the cause's stack repeats. */
function foldShared(frames: string[], cause: unknown, context: Context): string[] {
  const theirs = cause instanceof Error ? stackOf(cause).split('\n') : [];
  for (let start = 0; start < frames.length - 3; start++) {
    const at = theirs.indexOf(frames[start]);
    let count = 0;
    while (at >= 0 && start + count < frames.length && frames[start + count] === theirs[at + count]) count++;
    if (count > 3) {
      const note = context.stylize(`    ... ${count - 2} lines matching cause stack trace ...`, 'undefined');
      return frames.toSpliced(start + 1, count - 2, note);
    }
  }
  return frames;
}

export function errorShape(subject: Subject, context: Context): Shape {
  const error = subject.value as Error & { errors?: unknown };
  const stack = stackOf(error);
  const isTold = (key: string | symbol) => {
    if (key !== 'name' && key !== 'message' && key !== 'stack') return false;
    const value = attempt(() => error[key]);
    return key === 'stack' || (typeof value === 'string' && stack.includes(value));
  };
  const keys = keysOf(error, context).filter((key) => context.options.showHidden || !isTold(key));
  if (Object.hasOwn(error, 'cause') && !keys.includes('cause')) keys.push('cause');
  if (Object.hasOwn(error, 'errors') && Array.isArray(attempt(() => error.errors)) && !keys.includes('errors')) {
    keys.push('errors');
  }

  let text = withClassName(
    stack,
    subject,
    attempt(() => error.name),
  );
  const message = attempt(() => error.message);
  const messageAt = typeof message === 'string' ? text.indexOf(message) : -1;
  const framesAt = text.indexOf(FRAME, messageAt > 0 ? messageAt + (message as string).length : 0);
  if (framesAt < 0) text = `[${text}]`;
  else {
    const frames = foldShared(
      text.slice(framesAt + 1).split('\n'),
      attempt(() => error.cause),
      context,
    );
    text = `${text.slice(0, framesAt)}\n${frames.join('\n')}`;
  }
  const base = text.replaceAll('\n', `\n${' '.repeat(context.indentation)}`);
  return { base, bare: base, open: '{', close: '}', keys };
}

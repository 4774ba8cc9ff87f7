/**
 * The events of `process` that tell how a Node program ends. Each goes through `process.emit`, which packages patch.
 * @inert
 */

type Origin = 'uncaughtException' | 'unhandledRejection';

interface Process {
  exitCode?: number | string | null;
  _exiting?: boolean;
  _captureCallback?: ((error: unknown) => void) | null;
  emit(name: string, ...args: unknown[]): boolean;
  reallyExit(status: number): void;
}

const loop = binding('loop');
const library = binding('library');
const process = () => require<Process>('../process');
const failure = () => require<typeof import('../../loader/failure')>('../../loader/failure');

const LISTENER_THREW = 7;

/** In a worker, `fatal` takes the place of printing an uncaught error. */
export const hooks: { fatal?: (error: unknown) => void } = {};

export function emitBeforeExit(): void {
  process().emit('beforeExit', loop.status);
}

export function emitExit(): void {
  const self = process();
  if (self._exiting) return;
  self._exiting = true;
  self.emit('exit', loop.status);
}

/** What `process.exit` does once it has set `exitCode`. */
export function exitProcess(): void {
  emitExit();
  process().reallyExit(loop.status);
}

function offer(error: unknown, origin: Origin): boolean {
  const self = process();
  if (loop.rules.hasExceptionMonitor) self.emit('uncaughtExceptionMonitor', error, origin);
  if (!self._captureCallback) return self.emit('uncaughtException', error, origin);
  self._captureCallback(error);
  return true;
}

function report(error: unknown): void {
  if (hooks.fatal) hooks.fatal(error);
  else loop.printFailure(failure().describeFailure(error));
}

/** An error that nothing caught. Returns only if a listener takes it. */
export function raise(error: unknown, origin: Origin): void {
  failure().refuseIfUnsupported(error);
  if (!library.isLoaded('node/process')) {
    report(error);
    loop.stop(1);
  }
  try {
    if (offer(error, origin)) return;
  } catch (second) {
    report(second);
    loop.stop(hooks.fatal ? 1 : LISTENER_THREW);
  }
  const self = process();
  if (!self._exiting) self.exitCode = 1;
  try {
    emitExit();
  } catch {
    // The first error is the one to report.
  }
  report(error);
  loop.stop(self.exitCode == null ? 1 : loop.status);
}

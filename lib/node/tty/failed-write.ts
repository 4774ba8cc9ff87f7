import { errnoError, systemError } from '../../base/errors';

const loop = binding('loop');

export function writeError(descriptor: number, errno: number): Error {
  return (binding('system').descriptorKind(descriptor) === 'file' ? systemError : errnoError)(errno, 'write');
}

/**
 * The console could not write. Ignoring that would lose output silently, or keep a program running with no reader.
 * A broken pipe that nobody listens for ends the run at once: an endless loop would never get to its `error` event.
 */
export function reportFailedWrite(descriptor: 1 | 2, errno: number): void {
  const error: Error & { code?: string } = writeError(descriptor, errno);
  const stream = binding('console').streamOf(descriptor) as { listenerCount?(type: 'error'): number } | undefined;
  if (error.code === 'EPIPE' && !stream?.listenerCount?.('error')) {
    // Its parent has closed the pipe, and must see the status that Node's console would leave.
    if (loop.isSimulatedChild) return;
    loop.refuse(`output was lost: ${error.message}.`);
  }
  const process: typeof import('../process') = require('../process');
  (descriptor === 1 ? process.stdout : process.stderr).destroy(error);
}

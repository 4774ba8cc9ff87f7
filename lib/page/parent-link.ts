/** How a worker reports to the thread that started it. */
import type { ErrorDetails } from './report';

export type ToParent = 'failed to load' | { details: ErrorDetails; text: string };

/** Set as the worker starts. */
export const link = {} as { control: NativePort };

export const tellParent = (message: ToParent) => binding('ports').postMessage.call(link.control, message);

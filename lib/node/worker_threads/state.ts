/** What a Node thread knows of itself, and what it tells the threads that it starts and is started by. */

export interface ResourceLimits {
  maxYoungGenerationSizeMb: number;
  maxOldGenerationSizeMb: number;
  codeRangeSizeMb: number;
  stackSizeMb: number;
}

export type Script = { path: string; source?: string } | { url: string };

export interface Payload {
  script: Script;
  name: string;
  args: string[];
  execArgv: string[];
  options: NodeOption[];
  env: Record<string, string>;
  sharedEnv: import('./shared-env').SharedEnv | undefined;
  hasStdin: boolean;
  resourceLimits: ResourceLimits;
  environmentData: Map<unknown, unknown> | undefined;
  workerData: unknown;
}

/** What one thread asks another, or that one's answer. It is passed along the tree of control channels. */
export interface Letter {
  from: number;
  to: number;
  serial: number;
  question?: import('./letters').Question;
  value: unknown;
  transfer?: unknown[];
}

export type ToParent =
  'online' | Letter | { stream: 1 | 2; chunks: Uint8Array[] } | { thrown: import('./thrown').Packed };

/** A stream's number says that its output has been taken. */
export type ToWorker = 1 | 2 | Letter | { stdin: Uint8Array | null };

export const thread = {
  id: 0,
  name: '',
  parentPort: null as NativePort | null,
  workerData: null as unknown,
  resourceLimits: {} as Partial<ResourceLimits>,
  environmentData: undefined as Map<unknown, unknown> | undefined,
};

/** The control channels of this thread's workers by their ids, and under 0 the one to its parent. */
export const links = new Map<number, NativePort>();

export const SHARE_ENV = Symbol.for('nodejs.worker_threads.SHARE_ENV');

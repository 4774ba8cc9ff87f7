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

export type ToParent = 'online' | { stream: 1 | 2; chunks: Uint8Array[] } | { thrown: import('./thrown').Packed };

/** A stream's number says that its output has been taken. */
export type ToWorker = 1 | 2 | { stdin: Uint8Array | null };

export const thread = {
  id: 0,
  name: '',
  parentPort: null as NativePort | null,
  workerData: null as unknown,
  resourceLimits: {} as Partial<ResourceLimits>,
  environmentData: undefined as Map<unknown, unknown> | undefined,
};

export const SHARE_ENV = Symbol.for('nodejs.worker_threads.SHARE_ENV');

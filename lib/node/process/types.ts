import type EventEmitter = require('../events');

export type Environment = Record<string, string | undefined>;

export interface OutputStream extends EventEmitter {
  fd: number;
  isTTY?: boolean;
  columns?: number;
  rows?: number;
  write(chunk: string | Uint8Array, callback?: (error?: Error | null) => void): boolean;
  destroy(error?: Error): this;
  getColorDepth?(env?: Environment): number;
}

export interface InputStream extends EventEmitter {
  fd: number;
  isTTY?: boolean;
  pause(): this;
  resume(): this;
}

/** What the library itself uses of `process`. */
export interface Process extends EventEmitter {
  title: string;
  readonly version: string;
  readonly versions: Record<string, string>;
  readonly arch: string;
  readonly platform: string;
  readonly pid: number;
  env: Environment;
  argv: string[];
  execArgv: string[];
  execPath: string;
  mainModule?: unknown;
  stdout: OutputStream;
  stderr: OutputStream;
  stdin: InputStream;

  exitCode: number | undefined;
  _exiting: boolean;
  _captureCallback: ((error: unknown) => void) | null;
  exit(code?: number): never;
  reallyExit(status: number): never;
  nextTick: Bindings['loop']['nextTick'];

  loadEnvFile(path?: string): void;
  setSourceMapsEnabled(isEnabled: boolean): void;
  cwd(): string;
  umask(mask?: number): number;
  getuid(): number;
  getgid(): number;
  kill(pid: number, signal?: string | number): true;
  _kill(pid: number, signal: number): number;
  hrtime: { (earlier?: [number, number]): [number, number]; bigint(): bigint };

  noDeprecation?: boolean;
  throwDeprecation?: boolean;
  traceDeprecation?: boolean;
  traceProcessWarnings?: boolean;
  emitWarning(warning: string | Error, type?: string | object, code?: string, origin?: AnyFunction): void;
}

/** As much of `process` as the runners and `rondo test` use. */
interface NodeProcess {
  argv: string[];
  env: Record<string, string | undefined>;
  execPath: string;
  exitCode?: number;
  stderr: { columns?: number };
  cwd(): string;
  chdir(folder: string): void;
  kill(pid: number, signal: string): void;
  emit(name: string, ...args: unknown[]): boolean;
  on(name: string, listener: (value: unknown) => void): void;
}

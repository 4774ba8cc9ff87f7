type SystemText =
  | 'executable'
  | 'invokedAs'
  | 'hostName'
  | 'kernelName'
  | 'kernelRelease'
  | 'kernelVersion'
  | 'machine'
  | 'userName'
  | 'userHome'
  | 'userShell'
  | 'ioVersion'
  | 'directory';

type SystemNumber =
  | 'pid'
  | 'parentPid'
  | 'getuid'
  | 'geteuid'
  | 'getgid'
  | 'getegid'
  | 'parallelism'
  | 'uptime'
  | 'load1'
  | 'load5'
  | 'load15'
  | 'totalMemory'
  | 'freeMemory'
  | 'availableMemory'
  | 'constrainedMemory'
  | 'residentMemory';

interface Bindings {
  /** src/world/system.h explains each. Where a number stands in for the result, it is a negative errno. */
  system: Record<SystemText, () => string | number> &
    Record<SystemNumber, () => number> & {
      readonly version: string;
      readonly platform: string;
      readonly architecture: string;
      /** Nanoseconds since the program started. */
      elapsed(): number;
      /** When that was, in milliseconds since 1970. */
      timeOrigin(): number;
      /** It walks the heap. */
      heap(): [used: number, inBuffers: number, limit: number];
      /** The fields of SystemUsage. */
      usage(thisThread: boolean): number[];
      groups(): number[] | number;
      processors(): [model: string, ...speedAndTimes: number[]][] | number;
      /** Only an IPv6 address has a scope. */
      interfaces():
        | [name: string, address: string, netmask: string, hardware: Uint8Array, internal: boolean, scope?: number][]
        | number;
      environment(): Record<string, string>;
      variable(name: string): string | undefined;
      changeDirectory(path: string): number;
      setTimeZone(zone: string | undefined): void;
      umask(mask: number): number;
      priority(pid: number): [priority: number] | number;
      setPriority(pid: number, priority: number): number;
      kill(pid: number, signal: number): number;
      descriptorKind(descriptor: number): 'closed' | 'file' | 'stream' | 'terminal';
      outputRoom(descriptor: number): number;
      reopen(descriptor: number): number;
      windowSize(descriptor: number): [columns: number, rows: number] | number;
      setRawMode(descriptor: number, raw: boolean): number;
    };
}

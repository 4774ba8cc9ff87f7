/** What the process has used: time and memory. */
import { validateArray, validateNumber, validateObject } from '../../base/validate';

const system = binding('system');

const errors = (): typeof import('../../base/errors') => require('../../base/errors');

export function hrtime(earlier?: [number, number]): [number, number] {
  let nanoseconds = system.elapsed();
  if (earlier !== undefined) {
    validateArray(earlier, 'time');
    if (earlier.length !== 2) throw errors().outOfRange('time', '2', earlier.length);
    nanoseconds -= earlier[0] * 1e9 + earlier[1];
  }
  const seconds = Math.floor(nanoseconds / 1e9);
  return [seconds, nanoseconds - seconds * 1e9];
}

export function memoryUsage() {
  const [heapUsed, arrayBuffers] = system.heap();
  return { rss: system.residentMemory(), heapTotal: heapUsed, heapUsed, external: arrayBuffers, arrayBuffers };
}

export function cpuUsage(thisThread: boolean, earlier: unknown) {
  const [user, kernel] = system.usage(thisThread);
  const used = { user, system: kernel };
  if (!earlier) return used;
  validateObject(earlier, 'prevValue');
  for (const field of ['user', 'system'] as const) {
    const value = (earlier as Record<string, unknown>)[field];
    validateNumber(value, `prevValue.${field}`);
    if (!(value >= 0 && value <= Number.MAX_SAFE_INTEGER)) {
      throw errors().invalidArgValue(`prevValue.${field}`, value, 'is invalid', RangeError);
    }
    used[field] -= value;
  }
  return used;
}

/** The fields that are 0 are those that Linux does not keep. */
export function resourceUsage() {
  const [user, kernel, maxRSS, minor, major, fsRead, fsWrite, voluntary, involuntary] = system.usage(false);
  return {
    userCPUTime: user,
    systemCPUTime: kernel,
    maxRSS,
    sharedMemorySize: 0,
    unsharedDataSize: 0,
    unsharedStackSize: 0,
    minorPageFault: minor,
    majorPageFault: major,
    swappedOut: 0,
    fsRead,
    fsWrite,
    ipcSent: 0,
    ipcReceived: 0,
    signalsCount: 0,
    voluntaryContextSwitches: voluntary,
    involuntaryContextSwitches: involuntary,
  };
}

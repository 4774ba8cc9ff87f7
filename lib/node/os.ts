import { validateInt32 } from '../base/validate';
import process = require('./process');

const system = binding('system');
const posix = binding('posix');

/** Unlike those of `process`, these errors have the system's code only in their `info`. */
function checked<Result>(result: Result | number, syscall: string): Result {
  if (typeof result !== 'number') return result;
  const { codedError, describeErrno }: typeof import('../base/errors') = require('../base/errors');
  const [code, message] = describeErrno(result);
  const error = codedError(
    Error,
    'ERR_SYSTEM_ERROR',
    `A system error occurred: ${syscall} returned ${code} (${message})`,
  );
  throw Object.assign(error, {
    name: 'SystemError',
    info: { errno: result, code, message, syscall },
    errno: result,
    syscall,
  });
}

const text = (name: SystemText, syscall: string) => checked<string>(system[name](), syscall);

for (const [name, value] of Object.entries({ EOL: '\n', devNull: '/dev/null' }))
  Object.defineProperty(exports, name, { value, enumerable: true, configurable: true });

export const constants = {
  __proto__: null,
  UV_UDP_REUSEADDR: 4,
  dlopen: posix.dlopen,
  errno: posix.errno,
  signals: Object.freeze(posix.signals),
  priority: {
    PRIORITY_LOW: 19,
    PRIORITY_BELOW_NORMAL: 10,
    PRIORITY_NORMAL: 0,
    PRIORITY_ABOVE_NORMAL: -7,
    PRIORITY_HIGH: -14,
    PRIORITY_HIGHEST: -20,
  },
};

export const arch = () => system.architecture;
export const platform = () => system.platform;
export const endianness = () => (new Uint8Array(Uint16Array.of(1).buffer)[0] ? 'LE' : 'BE');
export const hostname = () => text('hostName', 'uv_os_gethostname');
export const type = () => text('kernelName', 'uv_os_uname');
export const release = () => text('kernelRelease', 'uv_os_uname');
export const version = () => text('kernelVersion', 'uv_os_uname');
export const machine = () => text('machine', 'uv_os_uname');
export const availableParallelism = () => system.parallelism();
export const totalmem = () => system.totalMemory();
export const freemem = () => system.freeMemory();
export const uptime = () => system.uptime();
export const loadavg = () => [system.load1(), system.load5(), system.load15()];
export const homedir = () => process.env.HOME ?? text('userHome', 'uv_os_homedir');

export function tmpdir(): string {
  const { TMPDIR, TMP, TEMP } = process.env;
  return (TMPDIR || TMP || TEMP || '/tmp').replace(/(?<=.)\/$/, '');
}

export function userInfo(options?: { encoding?: string }) {
  const read = (name: SystemText) => {
    const value = text(name, 'uv_os_get_passwd');
    if (!options?.encoding) return value;
    const bytes = require<typeof import('./buffer')>('./buffer').Buffer.from(value);
    return options.encoding === 'buffer' ? bytes : bytes.toString(options.encoding);
  };
  const [username, homedir, shell] = [read('userName'), read('userHome'), read('userShell')];
  return { __proto__: null, uid: system.geteuid(), gid: system.getegid(), username, homedir, shell };
}

export function cpus() {
  const found = system.processors();
  if (typeof found === 'number') return [];
  return found.map(([model, speed, user, nice, sys, idle, irq]) => ({
    model,
    speed,
    times: { user, nice, sys, idle, irq },
  }));
}

function prefixLength(netmask: string, radix: number): number {
  const bits = netmask.split(/[.:]/).map((group) => Number.parseInt(group || '0', radix).toString(2));
  return bits.join('').replaceAll('0', '').length;
}

export function networkInterfaces() {
  const byName: Record<string, object[]> = {};
  for (const [name, address, netmask, hardware, internal, scope] of checked(
    system.interfaces(),
    'uv_interface_addresses',
  )) {
    const isIpv6 = scope !== undefined;
    byName[name] ??= [];
    byName[name].push({
      address,
      netmask,
      family: isIpv6 ? 'IPv6' : 'IPv4',
      mac: Array.from(hardware, (byte) => byte.toString(16).padStart(2, '0')).join(':'),
      internal,
      cidr: `${address}/${prefixLength(netmask, isIpv6 ? 16 : 10)}`,
      ...(isIpv6 && { scopeid: scope }),
    });
  }
  return byName;
}

export function getPriority(pid = 0): number {
  validateInt32(pid, 'pid');
  return checked(system.priority(pid), 'uv_os_getpriority')[0];
}

export function setPriority(...args: [priority: number] | [pid: number, priority: number]): void {
  const [pid, priority] = args[1] === undefined ? [0, args[0]] : args;
  validateInt32(pid, 'pid');
  validateInt32(priority, 'priority', -20, 19);
  checked(system.setPriority(pid, priority) || undefined, 'uv_os_setpriority');
}

// On Node these read as their value inside a template, and old code relies on it.
for (const read of [
  arch,
  platform,
  endianness,
  hostname,
  type,
  release,
  version,
  machine,
  homedir,
  tmpdir,
  totalmem,
  freemem,
  uptime,
  availableParallelism,
]) {
  Object.defineProperty(read, Symbol.toPrimitive, { value: read });
}

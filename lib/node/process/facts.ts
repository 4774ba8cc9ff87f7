/** The properties of `process` that are made when first read. */
import process = require('../process');
import { checked } from './checked';

const system = binding('system');

const { commandLine, openStandardStream } = binding('loop').node;
const execPath = () => checked<string>(system.executable(), 'uv_exepath');

const makers: Record<string, () => unknown> = {
  env: () => require<typeof import('./env')>('./env').createMainEnv(),
  argv() {
    binding('findings').noteArguments();
    return [process.execPath, ...commandLine().args];
  },
  execArgv: () => commandLine().execArgv,
  argv0: system.invokedAs,
  title: system.invokedAs,
  execPath,
  pid: system.pid,
  ppid: system.parentPid,
  versions: () => ({
    node: process.version.slice(1),
    rondo: system.version,
    uv: system.ioVersion(),
    ...binding('versions'),
  }),
  release: () => ({ name: 'node' }),
  features: () => ({
    inspector: false,
    debug: false,
    uv: true,
    ipv6: true,
    tls: false,
    cached_builtins: true,
    require_module: true,
    typescript: 'transform',
  }),
  config: () =>
    Object.freeze({
      target_defaults: {},
      variables: { host_arch: process.arch, target_arch: process.arch, v8_enable_i18n_support: 1 },
    }),
  mainModule: () => require<typeof import('../../loader/modules/commonjs')>('../../loader/modules/commonjs').mainModule,
  allowedNodeEnvironmentFlags: () => require<typeof import('./options')>('./options').allowedFlags(),
  setSourceMapsEnabled: () => (isEnabled: boolean) => {
    const { setSourceMapsSupport }: typeof import('../module/source-maps') = require('../module/source-maps');
    setSourceMapsSupport(isEnabled, { nodeModules: isEnabled === true, generatedCode: isEnabled === true });
  },
  execve: () => require<typeof import('./execve')>('./execve').execve,
  finalization: () => require<typeof import('./finalization')>('./finalization').finalization,
  stdout: () => openStandardStream(1),
  stderr: () => openStandardStream(2),
  stdin: () => openStandardStream(0),
};

/** A name that has no maker is a function that rondo lacks. */
export function make(name: string): unknown {
  if (name in makers) return makers[name]();
  return () => {
    throw require<typeof import('../../base/errors')>('../../base/errors').unsupported(`process.${name}`);
  };
}

export function getgroups(): number[] {
  return [...new Set([...checked<number[]>(system.groups(), 'getgroups'), system.getegid()])];
}

/** Where a Node worker's thread begins. */
import { realPath } from '../../base/files';
import { defineLate } from '../../base/late';
import { hooks } from '../process/lifecycle';
import { links, type Payload, type ToParent, type ToWorker, thread } from './state';

const ports = binding('ports');
const workers = binding('workers');
const stdio = (): typeof import('./stdio') => require('./stdio');

const requireMainThread = (call: string) =>
  require<typeof import('../process/control')>('../process/control').requireMainThread(call);

const MAIN_ONLY = ['abort', 'chdir', 'setuid', 'seteuid', 'setgid', 'setegid', 'setgroups', 'initgroups'];

let payload: Payload;
let stdin: { push(chunk: Uint8Array | null): void } | undefined;

const openStdin = () => (stdin ??= stdio().openInput(payload.hasStdin));

function createEnv(): object {
  const env = require<typeof import('../process/env')>('../process/env').createEnv(payload.env);
  if (payload.sharedEnv) require<typeof import('./shared-env')>('./shared-env').connect(payload.sharedEnv);
  return env;
}

/** `process` calls this as it loads. */
export function adaptProcess(process: { execPath: string }): void {
  const { script, args } = payload;
  const makers: Record<string, () => unknown> = {
    env: createEnv,
    argv: () => [process.execPath, 'path' in script ? script.path : '[worker eval]', ...args],
    execArgv: () => payload.execArgv,
    stdin: openStdin,
    stdout: () => stdio().openOutput(1),
    stderr: () => stdio().openOutput(2),
  };
  defineLate(process, Object.keys(makers), (name) => makers[name]());
  const hasChannel = payload.env.NODE_CHANNEL_FD !== undefined;
  defineLate(process, hasChannel ? [...MAIN_ONLY, 'send', 'disconnect'] : MAIN_ONLY, (name) =>
    Object.assign(() => requireMainThread(`process.${name}()`), { disabled: true }),
  );
  for (const name of hasChannel ? ['channel', 'connected'] : [])
    Object.defineProperty(process, name, { get: () => requireMainThread(`process.${name}`), configurable: true });
}

function hear(message: ToWorker, isEnd?: true): void {
  if (typeof message === 'number') workers.resumeOutput(message);
  else if (isEnd) return;
  else if ('stdin' in message) openStdin().push(message.stdin);
  else require<typeof import('./letters')>('./letters').pass(message);
}

export function start(control: NativePort, parentPort: NativePort, given: Payload, id: number): void {
  payload = given;
  const { script, name, workerData, resourceLimits, environmentData } = given;
  Object.assign(thread, { id, name, parentPort, workerData, resourceLimits, environmentData });
  links.set(0, control);
  ports.forward(control, hear);
  ports.start.call(control);
  hooks.fatal = (error) => {
    const message: ToParent = { thrown: require<typeof import('./thrown')>('./thrown').pack(error) };
    // The error may end the parent, so the output goes first.
    workers.resumeOutput(1);
    workers.resumeOutput(2);
    ports.postMessage.call(control, message);
  };
  workers.announce('online' satisfies ToParent);
  // Threads can change places at each file call, and stored tokens count this one.
  if ('source' in script && script.source !== undefined) realPath('.');
  binding('loop').node.startThread(script, given.options);
}

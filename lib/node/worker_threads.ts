import { defineLate, exportLate } from '../internal/late';
import { SHARE_ENV, thread } from '../internal/workers/state';

const ports = binding('ports');
const errors = (): typeof import('../internal/errors') => require('../internal/errors');
const broadcasts = (): typeof import('../web/broadcast-channel') => require('../web/broadcast-channel');

const workerThreads = {
  isMainThread: !binding('loop').isWorker,
  isInternalThread: false,
  threadId: thread.id,
  threadName: thread.name,
  parentPort: thread.parentPort,
  workerData: thread.workerData,
  resourceLimits: thread.resourceLimits,
  SHARE_ENV,
  markAsUncloneable: ports.markAsUncloneable,
  markAsUntransferable: ports.markAsUntransferable,
  isMarkedAsUntransferable: ports.isMarkedAsUntransferable,

  receiveMessageOnPort(source: unknown) {
    if (ports.isPort(source)) return ports.receive(source);
    const port = Object(source) === source && broadcasts().portOfChannel(source as object);
    if (port) return ports.receive(port);
    throw errors().codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'The "port" argument must be a MessagePort instance');
  },

  getEnvironmentData: (key: unknown) => thread.environmentData?.get(key),
  setEnvironmentData(key: unknown, value: unknown) {
    thread.environmentData ??= new Map();
    if (value === undefined) thread.environmentData.delete(key);
    else thread.environmentData.set(key, value);
  },
};

exportLate(workerThreads, (): typeof import('../internal/workers/worker') => require('../internal/workers/worker'), [
  'Worker',
]);
exportLate(workerThreads, (): typeof import('../web/messaging') => require('../web/messaging'), [
  'MessageChannel',
  'MessagePort',
]);
exportLate(workerThreads, broadcasts, ['BroadcastChannel']);
defineLate(workerThreads, ['moveMessagePortToContext', 'postMessageToThread'], (name) => () => {
  throw errors().unsupported(`worker_threads.${name}`);
});

export = workerThreads;

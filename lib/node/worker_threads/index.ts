import { exportLate } from '../../base/late';
import { SHARE_ENV, thread } from './state';

const ports = binding('ports');
const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const broadcasts = (): typeof import('../../web/messaging/broadcast-channel') =>
  require('../../web/messaging/broadcast-channel');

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

  moveMessagePortToContext(port: unknown): never {
    if (!ports.isPort(port) || !ports.isClosing.call(port))
      throw errors().unsupported('worker_threads.moveMessagePortToContext');
    throw errors().codedError(Error, 'ERR_CLOSED_MESSAGE_PORT', 'Cannot send data on closed MessagePort');
  },

  getEnvironmentData: (key: unknown) => thread.environmentData?.get(key),
  setEnvironmentData(key: unknown, value: unknown) {
    thread.environmentData ??= new Map();
    if (value === undefined) thread.environmentData.delete(key);
    else thread.environmentData.set(key, value);
  },
};

exportLate(workerThreads, (): typeof import('./worker') => require('./worker'), ['Worker']);
exportLate(workerThreads, (): typeof import('../../web/messaging') => require('../../web/messaging'), [
  'MessageChannel',
  'MessagePort',
]);
exportLate(workerThreads, broadcasts, ['BroadcastChannel']);
exportLate(workerThreads, (): typeof import('./letters') => require('./letters'), ['postMessageToThread']);

export = workerThreads;

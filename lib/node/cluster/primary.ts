/** `cluster` in the process that forks the others. */
import EventEmitter = require('../events');
import process = require('../process');
import type { ListenQuery } from '../net/server';
import type { SharedListener } from './listeners';
import { Line, type Note, type Peer, Worker } from './worker';

const { nextTick } = binding('loop');

const SCHED_NONE = 1;
const SCHED_RR = 2;

interface Settings {
  exec?: string;
  args?: string[];
  [option: string]: unknown;
}

const lines = new WeakMap<Worker, Line>();
const listeners = new Map<string, SharedListener>();
/** Callbacks of `cluster.disconnect`. */
const whenAllGone: (() => void)[] = [];
/** It is fixed by the first call of `setupPrimary` or `fork`. */
let policy: number | undefined;
let lastId = 0;

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: false,
  isMaster: true,
  isPrimary: true,
  Worker,
  workers: {} as Record<number, Worker>,
  settings: {} as Settings,
  SCHED_NONE,
  SCHED_RR,
  schedulingPolicy: process.env.NODE_CLUSTER_SCHED_POLICY === 'none' ? SCHED_NONE : SCHED_RR,
  setupPrimary,
  setupMaster: setupPrimary,
  fork,
  disconnect,
});

function setupPrimary(options?: Settings): void {
  const [, exec, ...args] = process.argv;
  const settings = { args, exec, execArgv: process.execArgv, silent: false, ...cluster.settings, ...options };
  cluster.settings = settings;
  policy ??= cluster.schedulingPolicy;
  if (policy !== SCHED_NONE && policy !== SCHED_RR) throw new Error(`Bad cluster.schedulingPolicy: ${policy}`);
  nextTick(() => cluster.emit('setup', settings));
}

function announce(worker: Worker, state: string, event: string, ...args: unknown[]): void {
  worker.state = state;
  worker.emit(event, ...args);
  cluster.emit(event, worker, ...args);
}

function leaveListener(line: Line, key: string): void {
  if (listeners.get(key)?.remove(line)) listeners.delete(key);
}

function leaveListeners(worker: Worker): void {
  for (const key of listeners.keys()) leaveListener(lines.get(worker) as Line, key);
}

function forget(worker: Worker): void {
  delete cluster.workers[worker.id];
  if (Object.keys(cluster.workers).length === 0) for (const callback of whenAllGone.splice(0)) callback();
}

/** A socket's path has to fit in about 100 bytes. */
function shorten(query: ListenQuery): ListenQuery {
  if (query.port >= 0 || query.host?.[0] !== '/') return query;
  const host = require<typeof import('../path')>('../path').relative(process.cwd(), query.host);
  return host.length < query.host.length ? { ...query, host } : query;
}

function hear(worker: Worker, line: Line, { act, seq: ack, key = '', query, info }: Note): void {
  if (act === 'online') {
    announce(worker, 'online', 'online');
  } else if (act === 'listening') {
    announce(worker, 'listening', 'listening', { ...info, fd: info?.fd });
  } else if (act === 'close') {
    leaveListener(line, key);
  } else if (act === 'exitedAfterDisconnect') {
    worker.exitedAfterDisconnect = true;
    line.send({ ack });
  } else if (act === 'queryServer' && !worker.exitedAfterDisconnect) {
    const { SharedListener }: typeof import('./listeners') = require('./listeners');
    const listener = listeners.get(key) ?? new SharedListener(key, shorten(query as ListenQuery), policy === SCHED_RR);
    if (listener.add(line, ack)) listeners.set(key, listener);
  }
}

function fork(env?: object): Worker {
  cluster.setupPrimary();
  const id = ++lastId;
  const { exec, args, cwd, serialization, silent, execArgv, stdio, uid, gid } = cluster.settings;
  const options = { cwd, serialization, silent, execArgv, stdio, uid, gid };
  const child = require<typeof import('../child_process')>('../child_process').fork(exec, args, {
    ...(options as object),
    env: { ...process.env, ...env, NODE_UNIQUE_ID: id },
  });
  const worker = new Worker({ id, process: child as unknown as Peer });
  const line: Line = new Line(worker.process, (note) => hear(worker, line, note));
  lines.set(worker, line);
  worker.on('message', (message, handle) => cluster.emit('message', worker, message, handle));
  child.once('exit', (code, signal) => {
    if (!worker.isConnected()) forget(worker);
    worker.exitedAfterDisconnect = !!worker.exitedAfterDisconnect;
    announce(worker, 'dead', 'exit', code, signal);
  });
  child.once('disconnect', () => {
    leaveListeners(worker);
    if (worker.isDead()) forget(worker);
    worker.exitedAfterDisconnect = !!worker.exitedAfterDisconnect;
    announce(worker, 'disconnected', 'disconnect');
  });
  nextTick(() => cluster.emit('fork', worker));
  return (cluster.workers[id] = worker);
}

function disconnect(callback?: () => void): void {
  const workers = Object.values(cluster.workers);
  for (const worker of workers) if (worker.isConnected()) worker.disconnect();
  if (typeof callback !== 'function') return;
  if (workers.length === 0) nextTick(callback);
  else whenAllGone.push(callback);
}

Worker.prototype.disconnect = function () {
  this.exitedAfterDisconnect = true;
  lines.get(this)?.send({ act: 'disconnect' });
  leaveListeners(this);
  forget(this);
  return this;
};

Worker.prototype.destroy = function (signal) {
  this.process.kill(signal || 'SIGTERM');
};

/** Node's Worker: the parent's side of a thread. */
import EventEmitter = require('../events');
import process = require('../process');
import { mentions } from '../../loader/compile';
import { codedError, describeErrno, unsupported } from '../../base/errors';
import { toArray } from '../../web/messaging/transfer-list';
import { readOptions, type WorkerOptions } from './options';
import { WorkerOutput } from './output';
import type { Payload, ResourceLimits, ToParent, ToWorker } from './state';

type Writable = InstanceType<typeof import('../stream').Writable>;

const ports = binding('ports');
const workers = binding('workers');
const { nextTick } = binding('loop');

function startThread(payload: Payload, transferList: Iterable<unknown>): StartedWorker {
  const { maxOldGenerationSizeMb, maxYoungGenerationSizeMb } = payload.resourceLimits;
  const memoryLimit = Math.ceil(Math.min(maxOldGenerationSizeMb + maxYoungGenerationSizeMb, 2 ** 30) * 2 ** 20);
  const transfer = toArray(transferList, false);
  if (payload.sharedEnv) transfer.push(payload.sharedEnv.port);
  try {
    const thread = workers.start(payload, transfer, memoryLimit, mentions.terminate);
    if (typeof thread !== 'number') return thread;
    throw codedError(Error, 'ERR_WORKER_INIT_FAILED', `Worker initialization failure: ${describeErrno(thread)[0]}`);
  } finally {
    transfer.settle?.();
  }
}

export class Worker extends EventEmitter {
  /** Null once it has ended. */
  #thread: StartedWorker | null;
  #name: string;
  #limits: ResourceLimits;
  #outputs: [WorkerOutput, WorkerOutput];
  #stdin: Writable | null = null;

  constructor(filename: unknown, options: WorkerOptions = {}) {
    super();
    const payload = readOptions(filename, options);
    const thread = startThread(payload, options.transferList ?? []);
    const { control, port } = thread;
    const send = (message: ToWorker) => void ports.postMessage.call(control, message);
    this.#thread = thread;
    this.#name = payload.name;
    this.#limits = payload.resourceLimits;
    this.#outputs = [
      new WorkerOutput(1, !options.stdout, () => send(1)),
      new WorkerOutput(2, !options.stderr, () => send(2)),
    ];
    if (payload.hasStdin) this.#stdin = require<typeof import('./stdio')>('./stdio').openSender(send);

    ports.forward(port, (data: unknown, isEnd?: true) => {
      if (isEnd) return;
      this.emit('message', data);
    });
    ports.forward(
      control,
      (message: ToParent, isEnd?: true) => (isEnd ? this.#end() : this.#hear(message)),
      undefined,
      port,
    );
    ports.start.call(control);
    ports.start.call(port);
    ports.ref.call(control);

    this.on('newListener', (name: unknown) => {
      if (name === 'online' && this.#thread) workers.expectAnnouncement(thread.id);
      // As on Node, a first listener for messages keeps the parent alive even after `unref`.
      if (name === 'message' && this.listenerCount(name) === 0) ports.ref.call(port);
    });
    this.on('removeListener', (name: unknown) => {
      if (name === 'message' && this.listenerCount(name) === 0) ports.unref.call(port);
    });
    nextTick(() => process.emit('worker', this));
  }

  #hear(message: ToParent): void {
    if (message === 'online') this.emit('online');
    else if ('chunks' in message) this.#outputs[message.stream - 1].add(message.chunks);
    else this.emit('error', require<typeof import('./thrown')>('./thrown').unpack(message.thrown));
  }

  #end(): void {
    const { id, port } = this.#thread as StartedWorker;
    const { status, ranOutOfMemory, stdout, stderr } = workers.join(id);
    this.#thread = null;
    ports.close.call(port);
    this.#outputs[0].end(stdout);
    this.#outputs[1].end(stderr);
    if (ranOutOfMemory) {
      const message = 'Worker terminated due to reaching memory limit: JS heap out of memory';
      this.emit('error', codedError(Error, 'ERR_WORKER_OUT_OF_MEMORY', message));
    }
    this.emit('exit', ranOutOfMemory ? 1 : status);
    this.removeAllListeners();
  }

  postMessage(value: unknown, transfer?: unknown): void {
    const port = this.#thread?.port;
    if (port) ports.postMessage.call(port, value, transfer);
  }

  terminate(): Promise<number | undefined> {
    if (!this.#thread) return Promise.resolve(undefined);
    this.ref();
    workers.stop(this.#thread.id);
    return new Promise((resolve) => this.once('exit', resolve));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.terminate();
  }

  ref(): void {
    for (const port of this.#ports()) ports.ref.call(port);
  }

  unref(): void {
    for (const port of this.#ports()) ports.unref.call(port);
  }

  #ports(): NativePort[] {
    return this.#thread ? [this.#thread.control, this.#thread.port] : [];
  }

  get threadId(): number {
    return this.#thread?.id ?? -1;
  }

  get threadName(): string | null {
    return this.#thread && this.#name;
  }

  get resourceLimits(): Partial<ResourceLimits> {
    return this.#thread ? { ...this.#limits } : {};
  }

  get stdin(): Writable | null {
    return this.#stdin;
  }

  get stdout(): object {
    return this.#outputs[0].stream;
  }

  get stderr(): object {
    return this.#outputs[1].stream;
  }
}

const MISSING = ['cpuUsage', 'getHeapSnapshot', 'getHeapStatistics', 'startCpuProfile', 'startHeapProfile'];
for (const name of MISSING) {
  function missing(): never {
    throw unsupported(`Worker.prototype.${name}`);
  }
  Object.defineProperty(Worker.prototype, name, { value: missing, writable: true, configurable: true });
}

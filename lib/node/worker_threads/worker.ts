/** Node's Worker: the parent's side of a thread. */
import EventEmitter = require('../events');
import process = require('../process');
import { mentions } from '../../loader/compile';
import { codedError, describeErrno, unsupported } from '../../base/errors';
import { toArray } from '../../web/messaging/transfer-list';
import { readOptions, type WorkerOptions } from './options';
import { WorkerOutput } from './output';
import { refusal } from '../../base/refusal';
import { validateNumber, validateObject } from '../../base/validate';
import { watchers } from '../../base/watchers';
import type { Question } from './letters';
import { links, type Payload, type ResourceLimits, type ToParent, type ToWorker } from './state';

type Usage = { user: number; system: number };
type Writable = InstanceType<typeof import('../stream').Writable>;

const ports = binding('ports');
const workers = binding('workers');
const { nextTick, queueTask } = binding('loop');

const letters = (): typeof import('./letters') => require('./letters');
const notRunning = () => codedError(Error, 'ERR_WORKER_NOT_RUNNING', 'Worker instance not running');

/** Node's default, and the range that is applied. */
const STACK_MB = { usual: 4, least: 0.25, most: 256 };

/** A number is a negative errno. */
function startThread(payload: Payload, { transferList, trackUnmanagedFds }: WorkerOptions): StartedWorker | number {
  const { maxOldGenerationSizeMb, maxYoungGenerationSizeMb, stackSizeMb } = payload.resourceLimits;
  if (stackSizeMb > STACK_MB.most) throw unsupported(`A stackSizeMb above ${STACK_MB.most}`);
  const stackSize =
    Math.ceil(Math.max(stackSizeMb, STACK_MB.least) * 4) * (workers.usualStackSize / STACK_MB.usual / 4);
  const memoryLimit = Math.ceil(Math.min(maxOldGenerationSizeMb + maxYoungGenerationSizeMb, 2 ** 30) * 2 ** 20);
  const transfer = toArray(transferList ?? [], false);
  if (payload.sharedEnv) transfer.push(payload.sharedEnv.port);
  try {
    return workers.start(payload, transfer, memoryLimit, mentions.terminate, stackSize, !(trackUnmanagedFds ?? true));
  } finally {
    transfer.settle?.();
  }
}

export class Worker extends EventEmitter {
  /** Null once it has ended. */
  #thread: StartedWorker | null = null;
  #name: string;
  #limits: ResourceLimits;
  #outputs: [WorkerOutput, WorkerOutput];
  #stdin: Writable | null = null;

  constructor(filename: unknown, options: WorkerOptions = {}) {
    super();
    const payload = readOptions(filename, options);
    const thread = startThread(payload, options);
    const send = (message: ToWorker) =>
      void (typeof thread === 'number' || ports.postMessage.call(thread.control, message));
    this.#name = payload.name;
    this.#limits = payload.resourceLimits;
    this.#outputs = [
      new WorkerOutput(1, !options.stdout, () => send(1)),
      new WorkerOutput(2, !options.stderr, () => send(2)),
    ];
    if (payload.hasStdin) this.#stdin = require<typeof import('./stdio')>('./stdio').openSender(send);
    if (typeof thread === 'number') {
      const error = codedError(
        Error,
        'ERR_WORKER_INIT_FAILED',
        `Worker initialization failure: ${describeErrno(thread)[0]}`,
      );
      queueTask('system', 'exit', () => this.#announceEnd({ status: 1, stdout: [], stderr: [] }, error));
    } else {
      this.#connect(thread);
    }
    nextTick(() => process.emit('worker', this));
    watchers.publish?.('worker_threads', { worker: this });
  }

  #connect(thread: StartedWorker): void {
    const { id, control, port } = (this.#thread = thread);
    links.set(id, control);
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
      if (name === 'online' && this.#thread) workers.expectAnnouncement(id);
      // As on Node, a first listener for messages keeps the parent alive even after `unref`.
      if (name === 'message' && this.listenerCount(name) === 0) ports.ref.call(port);
    });
    this.on('removeListener', (name: unknown) => {
      if (name === 'message' && this.listenerCount(name) === 0) ports.unref.call(port);
    });
  }

  #hear(message: ToParent): void {
    if (message === 'online') this.emit('online');
    else if ('chunks' in message) this.#outputs[message.stream - 1].add(message.chunks);
    else if ('serial' in message) letters().pass(message);
    else this.emit('error', require<typeof import('./thrown')>('./thrown').unpack(message.thrown));
  }

  #end(): void {
    const { id, port } = this.#thread as StartedWorker;
    const ending = workers.join(id);
    this.#thread = null;
    links.delete(id);
    ports.close.call(port);
    if (binding('library').isLoaded('node/worker_threads/letters')) letters().giveUpOn(id);
    if (!ending.ranOutOfMemory) return void this.#announceEnd(ending);
    const message = 'Worker terminated due to reaching memory limit: JS heap out of memory';
    this.#announceEnd(ending, codedError(Error, 'ERR_WORKER_OUT_OF_MEMORY', message));
  }

  #announceEnd({ status, stdout, stderr }: Omit<WorkerEnding, 'ranOutOfMemory'>, error?: Error): void {
    this.#outputs[0].end(stdout);
    this.#outputs[1].end(stderr);
    if (error) this.emit('error', error);
    this.emit('exit', error ? 1 : status);
    this.removeAllListeners();
  }

  async #ask(question: Question): Promise<unknown> {
    const answer = this.#thread && (await letters().ask(this.#thread.id, question));
    if (!answer) throw notRunning();
    return answer;
  }

  cpuUsage(earlier?: Usage): Promise<Usage> {
    if (earlier) {
      validateObject(earlier, 'prev');
      for (const name of ['user', 'system'] as const)
        validateNumber(earlier[name], `prev.${name}`, 0, Number.MAX_SAFE_INTEGER);
    }
    const { user, system } = earlier || { user: 0, system: 0 };
    return (this.#ask('processor') as Promise<Usage>).then((now) => ({
      user: now.user - user,
      system: now.system - system,
    }));
  }

  getHeapStatistics(): Promise<unknown> {
    return this.#ask('heap');
  }

  getHeapSnapshot(options: object = {}): Promise<never> {
    validateObject(options, 'options');
    if (this.#thread) throw unsupported('Worker.prototype.getHeapSnapshot');
    return Promise.reject(notRunning());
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

for (const name of ['startCpuProfile', 'startHeapProfile']) {
  const value = refusal(`Worker.prototype.${name}`);
  Object.defineProperty(Worker.prototype, name, { value, writable: true, configurable: true });
}

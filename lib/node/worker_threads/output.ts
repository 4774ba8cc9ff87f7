/** A worker's standard output or error, as its parent gets it. */
import process = require('../process');

type Readable = InstanceType<typeof import('../stream').Readable>;

export class WorkerOutput {
  #descriptor: 1 | 2;
  #isPiped: boolean;
  #askForMore: () => void;
  #stream: Readable | undefined;
  #owesRequest = false;
  #hasEnded = false;

  /** If it `isPiped` it goes on to this thread's own stream. The worker sends no more until it is asked. */
  constructor(descriptor: 1 | 2, isPiped: boolean, askForMore: () => void) {
    this.#descriptor = descriptor;
    this.#isPiped = isPiped;
    this.#askForMore = askForMore;
  }

  get stream(): Readable {
    if (this.#stream) return this.#stream;
    const { Readable }: typeof import('../stream') = require('../stream');
    this.#stream = new Readable({ read: () => this.#request() });
    if (this.#isPiped) this.#stream.resume();
    if (this.#hasEnded) this.#stream.push(null);
    return this.#stream;
  }

  #request(): void {
    if (!this.#owesRequest) return;
    this.#owesRequest = false;
    this.#askForMore();
  }

  /** Returns whether there is room for more. */
  #pass(chunks: Uint8Array[]): boolean {
    const { Buffer }: typeof import('../buffer') = require('../buffer');
    let hasRoom = true;
    for (const bytes of chunks) {
      const chunk = Buffer.from(bytes.buffer);
      if (this.#isPiped) (this.#descriptor === 1 ? process.stdout : process.stderr).write(chunk);
      if (this.#stream || !this.#isPiped) hasRoom = this.stream.push(chunk);
    }
    return hasRoom;
  }

  add(chunks: Uint8Array[]): void {
    this.#owesRequest = true;
    if (this.#pass(chunks) || this.#isPiped) this.#request();
  }

  end(chunks: Uint8Array[]): void {
    if (chunks.length > 0) this.#pass(chunks);
    this.#hasEnded = true;
    this.#stream?.push(null);
  }
}

/** A port that the primary holds for its workers. */
import { type ListenQuery, openListener } from '../net/server';
import type { Line, Note } from './worker';

export class SharedListener {
  readonly #key: string;
  readonly #handle: StreamHandle | number;
  readonly #address: Note['address'];
  readonly #dealsOut: boolean;
  readonly #workers = new Set<Line>();
  /** Those with no connection on its way to them, longest waiting first. */
  readonly #idle = new Set<Line>();
  readonly #connections: StreamHandle[] = [];

  /** With `dealsOut` the primary accepts, and the workers take turns. Otherwise each accepts for itself. */
  constructor(key: string, query: ListenQuery, dealsOut: boolean) {
    this.#key = key;
    this.#dealsOut = dealsOut;
    const accepted = (client: StreamHandle | number) => typeof client !== 'number' && this.#deal(client);
    const handle = (this.#handle = openListener(query, dealsOut ? accepted : undefined));
    this.#address = typeof handle === 'number' ? undefined : handle.address(false);
  }

  /** False if the port could not be had. */
  add(worker: Line, ack?: number): boolean {
    const handle = this.#handle;
    if (typeof handle === 'number') {
      worker.send({ ack, errno: handle });
      return false;
    }
    this.#workers.add(worker);
    worker.send({ ack, key: this.#key, address: this.#address }, this.#dealsOut ? undefined : handle);
    this.#offer(worker);
    return true;
  }

  /** True if that was the last worker, and the port is closed. */
  remove(worker: Line): boolean {
    this.#idle.delete(worker);
    if (!this.#workers.delete(worker) || this.#workers.size > 0) return false;
    for (const handle of [...this.#connections.splice(0), this.#handle as StreamHandle]) handle.close();
    return true;
  }

  #deal(connection: StreamHandle): void {
    if (this.#workers.size === 0) return void connection.close();
    this.#connections.push(connection);
    const [worker] = this.#idle;
    if (this.#idle.delete(worker)) this.#offer(worker);
  }

  #offer(worker: Line): void {
    if (!this.#workers.has(worker)) return;
    const connection = this.#connections.shift();
    if (!connection) return void this.#idle.add(worker);
    worker.send({ act: 'newconn', key: this.#key }, connection, ({ accepted }) => {
      if (accepted) connection.close();
      else this.#deal(connection);
      this.#offer(worker);
    });
  }
}

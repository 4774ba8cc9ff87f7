/** Who is watching the network and child processes. Each is absent until a program may be, so `watchers.publish?.(…)` builds nothing. */
export const watchers: {
  /** To a channel of `node:diagnostics_channel`. */
  publish?(channel: string, message: object): void;
  /** Starts an entry for performance observers. The result ends it, and adds to its detail. */
  measure?(type: 'dns' | 'http' | 'net', name: string, detail: object): Measurement;
  /** A socket gets its handle. */
  attach?(socket: object, handle: object): void;
} = {};

export type Measurement = (detail?: object) => void;

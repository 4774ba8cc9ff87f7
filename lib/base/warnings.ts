/** The library's own warnings on a Node host, which go through `process.emitWarning`. */

export function warn(message: string, type?: string, code?: string): void {
  binding('loop').node.process().emitWarning(message, type, code);
}

const given = new Set<string>();

/** With a code it is a deprecation. */
export function warnOnce(message: string, code?: string, type = code && 'DeprecationWarning'): void {
  if (given.has(message)) return;
  given.add(message);
  warn(message, type, code);
}

export function warnOfExperiment(feature: string): void {
  warnOnce(`${feature} is an experimental feature and might change at any time`, undefined, 'ExperimentalWarning');
}

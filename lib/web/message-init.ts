/** Checks the ports that the constructor of a MessageEvent is given. */
import { show } from '../base/errors';

const { isPort } = binding('ports');

function checkPort(value: unknown, name: string): void {
  if (isPort(value)) return;
  throw new TypeError(
    `MessageEvent constructor: Expected eventInitDict.${name} ("${show(value)}") to be an instance of MessagePort.`,
  );
}

export function checked(init: Record<string, unknown>): Record<string, unknown> {
  const { source, ports: given = [] } = init;
  // In a page it can also be the window.
  if (source != null && (source !== globalThis || binding('loop').scope !== 'window')) checkPort(source, 'source');
  if (Object(given) !== given || !(Symbol.iterator in (given as object)))
    throw new TypeError(`MessageEvent constructor: eventInitDict.ports (${show(given)}) is not iterable.`);
  const ports = [...(given as unknown[])];
  for (const [index, port] of ports.entries()) checkPort(port, `ports[${index}]`);
  return Object.create(init, { ports: { value: ports } });
}

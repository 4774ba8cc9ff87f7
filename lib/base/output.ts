const { outputRoom } = binding('system');

/** Whether standard output or standard error surely takes the data at once. Only a simulated child's pipe may not. */
export function hasRoom(descriptor: number, data: string | Uint8Array): boolean {
  const room = outputRoom(descriptor);
  return room < 0 || data.length * (typeof data === 'string' ? 3 : 1) <= room;
}

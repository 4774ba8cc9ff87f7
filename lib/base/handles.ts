/** What the library itself keeps the loop alive for, by the names in `process.getActiveResourcesInfo`. */
const loop = binding('loop');

export const heldHandles = new Map<object, string>();

/** How many calls of `fs/promises` are under way. */
export const filePromises = { count: 0 };

export function holdLoop(owner: object, name: string): void {
  if (!heldHandles.has(owner)) loop.ref();
  heldHandles.set(owner, name);
}

export function releaseLoop(owner: object): void {
  if (heldHandles.delete(owner)) loop.unref();
}

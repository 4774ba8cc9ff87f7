const { fillRandom } = binding('loop');
const { decode } = binding('text');

// Small values are cut from a reserve, which saves a system call for each.
const reserve = new Uint8Array(2048);
const reserveView = new DataView(reserve.buffer);
let used = reserve.length;

/** Returns where in the reserve the fresh bytes start. */
function draw(count: number): number {
  if (used + count > reserve.length) {
    fillRandom(reserve);
    used = 0;
  }
  used += count;
  return used - count;
}

export function randomUUID(): string {
  const at = draw(16);
  reserve[at + 6] = (reserve[at + 6] & 0x0f) | 0x40;
  reserve[at + 8] = (reserve[at + 8] & 0x3f) | 0x80;
  const hex = decode(new DataView(reserve.buffer, at, 16), 'hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

/** An integer of 48 bits. */
export function random48(): number {
  const at = draw(6);
  return reserveView.getUint16(at) * 2 ** 32 + reserveView.getUint32(at + 2);
}

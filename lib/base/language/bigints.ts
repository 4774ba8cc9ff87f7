/** The engine's own gives a negative result whenever `bits` is 64 or more and the top bit is set. */
export function asUintN(_self: unknown, bits: number, value: bigint): bigint {
  const count = Math.trunc(+bits) || 0;
  const signed = BigInt.asIntN(count, value);
  return signed < 0n ? signed + (1n << BigInt(count)) : signed;
}

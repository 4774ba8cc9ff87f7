const assert = require('assert');

const year = new Intl.DateTimeFormat('en', { year: 'numeric', timeZone: 'UTC' });
assert.strictEqual(year.format(), `${new Date().getUTCFullYear()}`);

assert.strictEqual(BigInt.asUintN(64, -1n), 2n ** 64n - 1n);
assert.strictEqual(BigInt.asUintN(0, -1n), 0n);

const long = Array.from({ length: 500 }, (_, at) => `straße ${at}`).join(' ');
assert.strictEqual(long.toLocaleUpperCase('de'), long.toUpperCase());

// Plain ASCII is compared without ICU, and must sort as with it.
const { compare } = new Intl.Collator();
const ascii = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
for (const left of ascii) {
  for (const right of ascii)
    assert.strictEqual(`${left}a`.localeCompare(`${right}A`), compare(`${left}a`, `${right}A`));
}

for (const [zone, time] of [
  ['Asia/Kolkata', '05:30:00'],
  ['JST-9', '09:00:00'],
]) {
  process.env.TZ = zone;
  assert.strictEqual(new Date(0).toLocaleTimeString('de'), time);
}

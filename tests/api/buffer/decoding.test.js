// Bytes become strings in several ways, according to their length and to the widest character.
const assert = require('node:assert');

for (const piece of ['a', 'é', 'aÿ', 'Ā', 'a€', '😀', '\0']) {
  for (const count of [0, 1, 63, 64, 255, 256, 257, 512, 513, 8191, 8192, 70000]) {
    const text = piece.repeat(count);
    for (const encoding of ['utf8', 'utf16le']) {
      const decoded = Buffer.from(text, encoding).toString(encoding);
      assert.strictEqual(decoded, text);
      assert.ok({ [text]: true }[decoded]);
    }
    const bytes = Buffer.from(text);
    for (const encoding of ['latin1', 'hex', 'base64', 'base64url']) {
      assert.ok(Buffer.from(bytes.toString(encoding), encoding).equals(bytes));
    }
  }
}

assert.strictEqual(
  Buffer.from([0x61, 0xf0, 0x9f, 0x62, 0xed, 0xa0, 0x80, 0xc3]).toString(),
  'a\ufffdb\ufffd\ufffd\ufffd\ufffd',
);
assert.strictEqual(Buffer.from([0xe1, 0x62]).toString('ascii'), 'ab');
assert.strictEqual(Buffer.from([0x00, 0xd8, 0x61]).toString('utf16le'), '\ud800');

// A method that makes a new Buffer does not warn of the constructor.
process.on('warning', assert.fail);
assert.deepStrictEqual(
  Buffer.from('ab').map((byte) => byte + 1),
  Buffer.from('bc'),
);

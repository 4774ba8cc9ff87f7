// The edges of the text that is scanned in C: URLs, forms, base64 and lines.
const assert = require('node:assert');
const { createInterface } = require('node:readline');
const { PassThrough } = require('node:stream');

for (const [given, href] of [
  ['http://a.b', 'http://a.b/'],
  ['https://a:443/x?#', 'https://a/x?#'],
  ['http://a:080/', 'http://a/'],
  ['http://a/b/%2E%2e/c', 'http://a/c'],
  ["ws://a/{x}?'#`", 'ws://a/%7Bx%7D?%27#%60'],
  ['http://a/\0é', 'http://a/%00%C3%A9'],
  ['http://1', 'http://0.0.0.1/'],
  ['/p?q', 'https://base:8/p?q'],
  ['//other', 'https://other/'],
]) {
  assert.strictEqual(new URL(given, 'https://base:8/old').href, href);
}
assert.ok(!URL.canParse('http://a:65536/'));

assert.strictEqual(`${new URLSearchParams('?&a&=b&c=d=e+%41')}`, 'a=&=b&c=d%3De+A');
assert.strictEqual(`${new URLSearchParams({ '\ud800': 1, '\ufffd': '*~\0' })}`, '%EF%BF%BD=*%7E%00');

assert.strictEqual(atob(' Q\nQ= = '), 'A');
for (const bad of ['QQ=', 'QQ=A', 'Q', 'QQ\0', 'QQ-_', '===='])
  assert.throws(() => atob(bad), { name: 'InvalidCharacterError' });
assert.strictEqual(btoa('ÿ'), '/w==');
assert.throws(() => btoa('Ā'), { name: 'InvalidCharacterError' });

const lines = [];
createInterface({ input: new PassThrough() })
  .on('line', (line) => lines.push(line))
  .write('a\r\n\nb\0€\rc\u2028d\u2029rest');
assert.deepStrictEqual(lines, ['a', '', 'b\0€', 'c', 'd']);

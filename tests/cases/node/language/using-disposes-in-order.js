const resource = (name, fails) => ({
  [Symbol.dispose]() {
    console.log('disposed', name);
    if (fails) throw new Error(name);
  },
});
const slow = (name) => ({ [Symbol.asyncDispose]: async () => console.log('awaited', name) });

function early() {
  using first = resource('first'), second = resource('second');
  using nothing = null;
  return hoisted();
  function hoisted() {
    return 'returned';
  }
}
console.log(early(), String(early).includes('rondo'));

try {
  using outer = resource('outer', true);
  throw new Error('body');
} catch (error) {
  console.log(error.name, error.error.message, error.suppressed.message);
}
for (using each of [resource('one'), resource('two')]) console.log('body');

let turns = 0;
(async () => {
  for (; turns < 20; turns++) await undefined;
})();
(async () => {
  {
    await using last = slow('last');
    using middle = resource('middle');
    await using nothing = null;
  }
  console.log(turns);
  for await (await using each of [slow('each')]) console.log('body');
  console.log(turns);
})();

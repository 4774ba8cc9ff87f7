const specifiers = ['./support/quick.mjs', './support/quick.mjs', 'node:path', './support/missing.mjs', './support/throws.mjs'];

(function importNext() {
  const specifier = specifiers.shift();
  let turn = 0;
  const count = () => turn < 20 && Promise.resolve().then(() => { turn++; count(); });
  import(specifier).then(() => console.log(specifier, 'resolved', turn), () => console.log(specifier, 'rejected', turn));
  count();
  if (specifiers.length > 0) setImmediate(importNext);
})();

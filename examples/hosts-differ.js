// `rondo compare examples/hosts-differ.js` shows why Node 10 prints this in another order.
for (const name of ['a', 'b']) {
  setTimeout(() => {
    console.log(`timer ${name}`);
    Promise.resolve().then(() => console.log(`promise ${name}`));
  }, 0);
}

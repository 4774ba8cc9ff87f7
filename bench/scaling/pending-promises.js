// 50000 run: promises that all wait, and then half of which are rejected.
const size = Number(process.argv[2]);
const waiting = Array.from({ length: size }, () => Promise.withResolvers());
Promise.allSettled(waiting.map(({ promise }) => promise.then(() => {})));
setImmediate(() => {
  for (const [n, { resolve, reject }] of waiting.entries()) (n % 2 ? resolve : reject)(n);
});

// 100000 run: timers that each have a delay of their own, set and then cleared.
const size = Number(process.argv[2]);
const timers = Array.from({ length: size }, (_, n) => setTimeout(() => {}, 1000 + ((n * 7919) % size)));
for (const timer of timers) clearTimeout(timer);

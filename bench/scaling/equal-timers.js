// 100000 run: timers of one delay, all of which fire.
const size = Number(process.argv[2]);
for (let n = 0; n < size; n++) setTimeout(() => {}, 1);

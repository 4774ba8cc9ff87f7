Promise.resolve().then(function one() {
  console.log('promise 1');
  process.nextTick(function tick2() {
    console.log('tick 2');
  });
  Promise.resolve().then(function two() {
    console.log('promise 2');
  });
});

setImmediate(() => console.log('immediate'));
process.nextTick(function tick1() {
  console.log('tick 1');
});

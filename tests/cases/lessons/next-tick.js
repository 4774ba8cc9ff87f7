const say = (text) => console.log(text);

Promise.resolve().then(function one() {
  say('promise 1');
  process.nextTick(say, 'tick 2');
  Promise.resolve().then(function two() {
    say('promise 2');
  });
});

setImmediate(say, 'immediate');
process.nextTick(say, 'tick 1');
export {};

Promise.resolve().then(function other() {
  console.log('other');
});
setTimeout(function timer() {
  console.log('timer');
}, 0);

Promise.resolve()
  .then(function one() {
    console.log('then 1');
  })
  .then(function two() {
    console.log('then 2');
  });

console.log('script');

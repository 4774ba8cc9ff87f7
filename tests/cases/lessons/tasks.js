setTimeout(function first() {
  console.log('first starts');
  setTimeout(function third() {
    console.log('third');
  }, 0);
  console.log('first ends');
}, 0);

setTimeout(function second() {
  console.log('second');
}, 100);

console.log('script ends');

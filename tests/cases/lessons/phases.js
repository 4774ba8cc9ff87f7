setTimeout(function timer() {
  console.log('timer');
}, 0);
setImmediate(function immediate() {
  console.log('immediate');
});

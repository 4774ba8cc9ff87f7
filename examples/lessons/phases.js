const { readFile } = require('fs');

readFile(__filename, function read() {
  setTimeout(function timer() {
    console.log('timer');
  }, 0);
  setImmediate(function immediate() {
    console.log('immediate');
  });
  console.log('file read');
});

console.log('script ends');

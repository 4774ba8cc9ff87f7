const assert = require('assert');
const { readFile } = require('fs');

let shown;

function open(page) {
  shown = page;
  readFile(__filename, function loaded() {
    console.log(`showing ${page}`);
  });
}

open('home');
open('settings');

process.on('exit', function check() {
  assert.equal(shown, 'settings');
});

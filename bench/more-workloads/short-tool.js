// A short command-line tool: it loads five built-ins, reads its own source, and prints a summary.
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const util = require('node:util');

const progress = new EventEmitter().on('line', (summary) => console.log(summary));
util
  .promisify(fs.readFile)(path.resolve(__filename), 'utf8')
  .then((text) => {
    const summary = { file: path.basename(__filename), lines: text.split(os.EOL).length };
    progress.emit('line', util.format('done %j', summary));
  });

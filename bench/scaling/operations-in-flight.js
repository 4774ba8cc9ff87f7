// 300 explore --runs 200: file operations that are all started at once, in each of 200 orders.
const size = Number(process.argv[2]);
const fs = require('node:fs');
for (let n = 0; n < size; n++) {
  if (n % 2) fs.stat('.', () => {});
  else fs.writeFile(`file-${n}`, 'text', () => {});
}

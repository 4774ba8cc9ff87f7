// What a build tool does: synchronous listings, stats and reads of a folder of small files.
const fs = require('node:fs');
const os = require('node:os');
const FILES = 200,
  ROUNDS = 100;
const folder = fs.mkdtempSync(`${os.tmpdir()}/bench-`);
for (let i = 0; i < FILES; i++) fs.writeFileSync(`${folder}/${i}.txt`, 'a line of text\n'.repeat(i));
let length = 0;
for (let round = 0; round < ROUNDS; round++) {
  for (const name of fs.readdirSync(folder)) {
    const file = `${folder}/${name}`;
    if (fs.statSync(file).isFile()) length += fs.readFileSync(file, 'utf8').length;
  }
}
fs.rmSync(folder, { recursive: true });
console.log('done ' + length);

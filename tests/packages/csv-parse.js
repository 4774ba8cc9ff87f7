const fs = require('node:fs');
const { Transform } = require('node:stream');
const { pipeline } = require('node:stream/promises');
const { parse } = require('csv-parse');
const file = require('./support/scratch.cjs')({
  'orders.csv': '\ufeffitem,count\r\n"tea, green",2\r\ncafé,3\r\n',
  'broken.csv': 'item,count\ntea,2,extra\n',
});

async function main() {
  await pipeline(
    fs.createReadStream(file('orders.csv'), { highWaterMark: 8 }),
    parse({ bom: true, columns: true, cast: true }),
    new Transform({ objectMode: true, transform: (row, _, done) => done(null, `${JSON.stringify(row)}\n`) }),
    fs.createWriteStream(file('orders.ndjson')),
  );
  console.log(fs.readFileSync(file('orders.ndjson'), 'utf8'));
  try {
    for await (const row of fs.createReadStream(file('broken.csv')).pipe(parse({ columns: true }))) console.log(row);
  } catch (error) {
    console.log(error.code, error.lines);
  }
  parse('a,b\n1,2', (error, rows) => console.log(error, rows));
}

main();

// A gigabyte from a read stream, through a transform, into a write stream.
const fs = require('node:fs');
const os = require('node:os');
const { PassThrough, pipeline } = require('node:stream');
const folder = fs.mkdtempSync(`${os.tmpdir()}/bench-`);
fs.writeFileSync(`${folder}/in`, '');
fs.truncateSync(`${folder}/in`, 2 ** 30);
const output = fs.createWriteStream('/dev/null');
pipeline(fs.createReadStream(`${folder}/in`), new PassThrough(), output, (error) => {
  fs.rmSync(folder, { recursive: true });
  if (error) throw error;
  console.log('done ' + output.bytesWritten);
});

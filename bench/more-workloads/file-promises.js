// The promise forms of fs: eight workers each write, stat, read, rename and remove small files.
const fs = require('node:fs/promises');
const os = require('node:os');
const N = 8000,
  WORKERS = 8;
let started = 0,
  done = 0;
async function work(file) {
  while (started++ < N) {
    await fs.writeFile(file, 'a line of text\n');
    const { size } = await fs.stat(file);
    if ((await fs.readFile(file, 'utf8')).length !== size) throw new Error('short read');
    await fs.rename(file, `${file}.old`);
    await fs.unlink(`${file}.old`);
    done++;
  }
}
fs.mkdtemp(`${os.tmpdir()}/bench-`).then(async (folder) => {
  await Promise.all(Array.from({ length: WORKERS }, (_, n) => work(`${folder}/${n}`)));
  await fs.rmdir(folder);
  console.log('done ' + done);
});

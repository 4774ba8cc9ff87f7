const { readFile, writeFile } = require('node:fs/promises');
const { E_TIMEOUT, Mutex, Semaphore, withTimeout } = require('async-mutex');
const counter = require('./support/scratch.cjs')({ counter: '0' })('counter');

const mutex = new Mutex();
const increment = () =>
  mutex.runExclusive(async () => writeFile(counter, String(Number(await readFile(counter, 'utf8')) + 1)));

async function main() {
  await Promise.all([increment(), increment(), increment()]);
  console.log(await readFile(counter, 'utf8'));

  const release = await mutex.acquire();
  await withTimeout(mutex, 5)
    .acquire()
    .catch((error) => console.log('timed out', error === E_TIMEOUT));
  release();

  const semaphore = new Semaphore(0);
  const waiting = [1, 3, 2].map((priority) => semaphore.runExclusive(() => console.log(priority), 1, priority));
  semaphore.release();
  await Promise.all(waiting);
}

main();

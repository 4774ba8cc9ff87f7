import { readFile, writeFile } from 'node:fs/promises';
import pRetry, { AbortError } from 'p-retry';
import scratch from './support/scratch.cjs';

const ready = scratch()('ready');
const text = await pRetry(() => readFile(ready, 'utf8'), {
  minTimeout: 2,
  async onFailedAttempt({ error, attemptNumber, retriesLeft }) {
    console.log(`attempt ${attemptNumber}: ${error.code}, ${retriesLeft} left`);
    if (attemptNumber === 2) await writeFile(ready, 'ready');
  },
});
console.log(text);

const report = (error) => console.log(error.name, error.message);
await pRetry(() => Promise.reject(new AbortError('gone for good'))).catch(report);

const controller = new AbortController();
await pRetry(() => Promise.reject(new Error('busy')), {
  signal: controller.signal,
  onFailedAttempt: () => controller.abort(),
}).catch(report);

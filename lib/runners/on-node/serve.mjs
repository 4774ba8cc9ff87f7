// The helper of `rondo test` that runs on Node. It starts the project's runner, writes the units or an error to
// descriptor 3, and answers the simulations' questions until its standard input ends. It must run on Node 18.
import fs from 'node:fs';
import module, { createRequire } from 'node:module';
import net from 'node:net';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { decode, encode } from './wire.cjs';

const project = JSON.parse(process.argv[2]);
const folder = fileURLToPath(new URL('.', import.meta.url)).slice(0, -1);
const exit = process.exit.bind(process);

// Most of this process's time goes on compiling the runner. Node has the cache from version 22 on.
module.enableCompileCache?.();

const importFrom = (from, id) => import(pathToFileURL(createRequire(`${from}/`).resolve(id)));

function announce(message) {
  fs.writeFileSync(3, JSON.stringify(message));
  fs.closeSync(3);
}

let runner;
try {
  const { start } = await import(`./${project.runner}.mjs`);
  runner = await start({ ...project, folder, importFrom });
} catch (error) {
  const causes = [error, error?.cause, ...(error?.errors ?? [])].map((each) => each?.message ?? each);
  announce({ problem: [...new Set(causes)].filter(Boolean).join('\n') });
  exit(1);
}

async function answer(question) {
  const [method, ...args] = decode(question);
  try {
    return encode({ value: await runner[method](...args) });
  } catch (error) {
    const { name, message = `${error}`, code, moduleName, hint } = error;
    return encode({ error: { name, message, code, moduleName, hint } });
  }
}

const answers = new Map();
const server = net.createServer({ allowHalfOpen: true }, (socket) => {
  let question = '';
  socket.setEncoding('utf8');
  // The one who asks may be stopped at any time.
  socket.on('error', () => {});
  socket.on('data', (text) => (question += text));
  socket.on('end', async () => {
    if (!answers.has(question)) answers.set(question, answer(question));
    socket.end(await answers.get(question));
  });
});
// A socket's path has to be short, and the folder's need not be.
server.listen(`/proc/self/fd/${fs.openSync(folder)}/socket`, () => announce({ units: runner.units }));

process.stdin.resume().on('end', async () => {
  await runner.close?.();
  exit(0);
});

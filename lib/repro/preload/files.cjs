// --- Files. A call may wait before it opens its file, before it acts, and before it ends. ---

const fs = require('node:fs');
const plain = { ...fs };
const WHOLE_FILE_FLAGS = { readFile: 'r', writeFile: 'w', appendFile: 'a' };
const HANDLE_METHODS = 'appendFile close datasync read readFile readv stat sync truncate write writeFile writev';
const openFiles = new Map();
const removals = new Map();

function trackFile(name, args, from) {
  const pathOf = (file) => {
    if (file?.href) return require('node:url').fileURLToPath(file);
    return typeof file === 'string' || Buffer.isBuffer(file) ? resolve(`${file}`) : openFiles.get(file?.fd ?? file);
  };
  const paths = args.slice(0, /^(rename|copyFile|cp|link|symlink)/.test(name) ? 2 : 1).map(pathOf);
  const operand = paths.map((path) => basename(path ?? 'a file')).join(' to ');
  const call = track(`${name} of ${operand} in ${from}`, { part: name === 'watch' ? 'watchers' : 'files', paths });
  call.name = name.replace(/Sync$/, '');
  if (call.steps.some(({ trip }) => trip)) removals.set(call, { root: paths[0], trips: 0 });
  call.onEnd = (result) => {
    removals.delete(call);
    if (call.name === 'mkdtemp') record(call, 'random', { text: result });
    if (call.name !== 'open' || result === undefined) return;
    openFiles.set(result.fd ?? result, paths[0]);
    if (typeof result !== 'object') return;
    for (const method of HANDLE_METHODS.split(' '))
      holdCall(result, method, true, (_, from, handle) => trackFile(method, [handle], from), startPromise);
  };
  return call;
}

// If that fails, so will the whole call.
function openAhead({ name }, [path, ...rest]) {
  const options = rest[name === 'readFile' ? 0 : 1];
  try {
    return plain.openSync(path, options?.flag ?? WHOLE_FILE_FLAGS[name], options?.mode);
  } catch {}
}

function startCallback(call, original, args) {
  const [open, begin, act] = ['open', 'begin', 'act'].map((does) => stepOf(call, does));
  if (!act) return original(...args);
  const [file, ...rest] = args.slice(0, -1);
  const callback = args.at(-1);
  let fd;
  const close = (...results) => {
    plain.closeSync(fd);
    callback(...results);
  };
  const fail = () => process.nextTick(callback, errorOf(act, /^(read|write)$/.test(act.syscall) ? '' : call.path));
  const proceed = () => {
    if (act.fails && act.syscall === 'write' && call.name in WHOLE_FILE_FLAGS && typeof file === 'string') {
      const bytes = Buffer.from(rest[0]);
      plain[call.name](file, bytes.subarray(0, act.half ? bytes.length >> 1 : 0), rest[1], fail);
    } else if (act.fails) fail();
    else if (fd === undefined) original(...args);
    else plain[call.name](fd, ...rest, close);
  };
  call.path = typeof file === 'string' ? file : '';
  if (open) gate(open, () => (fd = openAhead(call, args)), { lane: call });
  if (!begin) return gate(act, proceed, { lane: call });
  // Its next trip to the pool starts from the loop, so others can get in between while this thread stands still.
  gate(begin, () => {
    proceed();
    sleep(20);
    block(act);
  });
}

function startPromise(call, original, args) {
  if (!stepOf(call, 'act')) return original(...args);
  return new Promise((fulfil, reject) => {
    const callback = (error, value) => (error ? reject(error) : fulfil(value));
    startCallback(call, () => original(...args).then(fulfil, reject), [...args, callback]);
  });
}

function holdSync(name) {
  wrap(fs, name, (original, args) => {
    const from = caller();
    if (!from) return original(...args);
    const call = trackFile(name, args, from);
    const [open, act] = [stepOf(call, 'open'), stepOf(call, 'act')];
    block(open);
    const fd = open && openAhead(call, args);
    finish(open);
    block(act);
    try {
      const result = original(fd ?? args[0], ...args.slice(1));
      call.onEnd(result);
      return result;
    } finally {
      record(call, 'return');
      if (fd !== undefined) plain.closeSync(fd);
      finish(act);
    }
  });
}

for (const name of Object.keys(plain).filter((each) => plain[`${each}Sync`] && !/^(glob|openAsBlob)/.test(each))) {
  const describe = (args, from) => trackFile(name, args, from);
  holdCall(fs, name, false, describe, startCallback);
  holdCall(fs.promises, name, true, describe, startPromise);
  holdSync(`${name}Sync`);
}

// Node's `rm` is made of these calls, each of which is a trip to the thread pool.
for (const name of ['lstat', 'readdir', 'rmdir', 'unlink']) {
  wrap(fs, name, (original, args) => {
    const isInside = ([, { root }]) => `${resolve(`${args[0]}`)}/`.startsWith(`${root}/`);
    const [call, removal] = (removals.size > 0 && !caller() && [...removals].find(isInside)) || [];
    const step = call && stepOf(call, 'act', ++removal.trips);
    if (!step) return original(...args);
    const callback = args.pop();
    const end = (...results) => {
      finish(step);
      callback(...results);
    };
    gate(step, () => original(...args, end));
  });
}

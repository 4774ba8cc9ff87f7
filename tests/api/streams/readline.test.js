const assert = require('assert');
const { once } = require('events');
const readline = require('readline');
const { PassThrough, Readable } = require('stream');

const same = assert.deepStrictEqual;

function open(options, { createInterface } = readline) {
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: 'utf8' })];
  const [reader, lines] = [createInterface({ input, output, ...options }), []];
  return { input, output, lines, reader: reader.on('line', (line) => lines.push(line)) };
}

async function lines() {
  const chunks = ['a\r', '\nb\n\n', Buffer.from([0xc3]), Buffer.from([0xa9]), '\rlast'];
  const reader = readline.createInterface({ input: Readable.from(chunks), crlfDelay: Infinity });
  same(await Array.fromAsync(reader), ['a', 'b', '', 'é', 'last']);
  const many = readline.createInterface({ input: Readable.from(Array(3).fill('x\n'.repeat(2000))) });
  same((await Array.fromAsync(many)).length, 6000);
  const failing = readline.createInterface({ input: new PassThrough().destroy(new Error('broken')) });
  await assert.rejects(Array.fromAsync(failing), /broken/);
}

async function questions() {
  const { input, output, lines, reader } = open({}, readline.promises);
  const answer = reader.question('Name? ');
  input.write('Ada\nmore\n');
  same([await answer, lines, output.read(), reader.getPrompt()], ['Ada', ['more'], 'Name? ', '> ']);
  await assert.rejects(reader.question('Again? ', { signal: AbortSignal.timeout(1) }), { name: 'AbortError' });
  input.end();
  await once(reader, 'close');
  await assert.rejects(reader.question('Late? '), { code: 'ERR_USE_AFTER_CLOSE' });
}

async function editing() {
  const completer = (line) => [['apple', 'apply'].filter((word) => word.startsWith(line)), line];
  const { input, output, lines, reader } = open({ terminal: true, completer });
  reader.prompt();
  same(output.read(), '\x1b[1G\x1b[0J> \x1b[3G');
  for (const keys of ['ac\x1b[Db\r\n', '\x1b[A\x7f😀\x7f!\r', 'one two\x17\x01x\x05y\r', 'a', '\t', 'y\r', '\x04']) {
    input.write(keys);
    await new Promise(setImmediate);
  }
  same([lines, reader.history, reader.closed], [['abc', 'ab!', 'xone y', 'apply'], lines.toReversed(), true]);
}

async function keys() {
  const [input, seen] = [new PassThrough(), []];
  readline.emitKeypressEvents(input);
  input.on('keypress', (text, { name, ctrl, meta, shift }) => seen.push(`${text} ${name} ${+ctrl}${+meta}${+shift}`));
  input.write('A\x03\x1bb\x1b[1;');
  input.write('5C\x1b[3~\x1bOP');
  await new Promise(setImmediate);
  same(seen, [
    'A a 001',
    '\x03 c 100',
    'undefined b 010',
    'undefined right 100',
    'undefined delete 000',
    'undefined f1 000',
  ]);

  const output = new PassThrough({ encoding: 'utf8' });
  readline.cursorTo(output, 1, 2);
  readline.moveCursor(output, -1, 2);
  await new readline.promises.Readline(output).clearLine(0).clearScreenDown().commit();
  same(output.read(), '\x1b[3;2H\x1b[1D\x1b[2B\x1b[2K\x1b[0J');
}

process.exitCode = 1;
// A referenced timer, since that of AbortSignal.timeout is not.
const alive = setTimeout(() => {}, 30_000);
lines()
  .then(questions)
  .then(editing)
  .then(keys)
  .then(() => {
    clearTimeout(alive);
    process.exitCode = 0;
  });

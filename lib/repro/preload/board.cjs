// --- Steps of several threads or processes ---

const sharesSteps = ORDER.some((step) => step.thread);
let boardPath = process.env.RONDO_REPRO_BOARD ?? require('node:worker_threads').getEnvironmentData('rondo.board');
if (sharesSteps && thread === 'main') {
  boardPath = `${require('node:os').tmpdir()}/rondo-repro-${require('node:crypto').randomUUID()}`;
  board = openSync(boardPath, 'wx+', 0o600);
  writeSync(board, done);
  require('node:worker_threads').setEnvironmentData('rondo.board', boardPath);
  process.on('exit', () => rmSync(boardPath, { force: true }));
} else if (sharesSteps && boardPath && require('node:fs').existsSync(boardPath)) {
  board = openSync(boardPath, 'r+');
} else if (sharesSteps) {
  done.fill(1);
}

// A child's environment, with what makes it load this file too.
function passOn(pairs) {
  if (!sharesSteps) return pairs;
  const options = pairs.findLast((pair) => pair.startsWith('NODE_OPTIONS=')) ?? 'NODE_OPTIONS=';
  return [...pairs, `RONDO_REPRO_BOARD=${boardPath}`, `${options} --require ${JSON.stringify(__filename)}`];
}

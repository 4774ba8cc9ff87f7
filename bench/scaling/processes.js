// 2 explore --runs 300 --jobs 1: that many child processes, each with a file to write, read and remove
const { spawn } = require('node:child_process');

const script = `const fs = require('fs'), file = '/tmp/process-' + process.argv[1];
fs.writeFileSync(file, 'text'); fs.readFileSync(file); fs.unlinkSync(file);`;
for (let index = 0; index < Number(process.argv[2]); index++) {
  spawn('node', ['-e', script, `${index}`], { stdio: 'ignore' });
}

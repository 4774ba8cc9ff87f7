// explore: --fault EMFILE
const { spawn } = require('node:child_process');
const { fixed } = require('./support.cjs');

const child = spawn(process.execPath, ['-e', ''], { stdio: 'ignore' });
if (fixed) child.on('error', () => {});

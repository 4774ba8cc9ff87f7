// real only: changes of user and of program, each in a child.
const assert = require('assert');
const { spawnSync } = require('child_process');

const run = (code) => spawnSync(process.execPath, ['--no-warnings', '-e', code], { encoding: 'utf8' }).stdout;

assert.strictEqual(
  run(`console.log('before'); process.execve('/bin/sh', ['sh', '-c', 'echo $A'], { A: 'after' })`),
  'before\nafter\n',
);
assert.throws(() => process.setuid('nobody has this name'), { code: 'ERR_UNKNOWN_CREDENTIAL' });

const becomeNobody = `
  try {
    process.setgroups([65534]);
    process.setgid(65534);
    process.setuid('nobody');
    console.log(process.getuid(), process.getgroups());
    process.setuid(0);
  } catch (error) {
    console.log(error.code);
  }`;
assert.strictEqual(run(becomeNobody), process.getuid() === 0 ? '65534 [ 65534 ]\nEPERM\n' : 'EPERM\n');

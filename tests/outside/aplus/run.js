// The suite is a Mocha 2 program, so it also tries the loader, the timers and old code.
const suite = require('promises-aplus-tests');

// Its tests leave rejections unhandled on purpose.
process.on('unhandledRejection', () => {});
process.on('rejectionHandled', () => {});

const adapter = {
  resolved: (value) => Promise.resolve(value),
  rejected: (reason) => Promise.reject(reason),
  deferred: () => Promise.withResolvers(),
};

function Reporter(runner) {
  let passed = 0;
  runner.on('pass', () => passed++);
  runner.on('fail', (test, error) => console.log(`FAIL ${test.fullTitle()}: ${error.message}`));
  runner.on('end', () => console.log(`${passed} passed, ${runner.failures} failed`));
}

suite(adapter, { reporter: Reporter, timeout: 10_000 }, (error) => {
  process.exitCode = error ? 1 : 0;
});

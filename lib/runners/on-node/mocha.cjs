// For a real run of one file. Mocha also loads the files that its configuration names, and their tests are not to run.
function prune(suite) {
  suite.tests = suite.tests.filter((test) => test.file === process.env.RONDO_TEST_FILE);
  suite.suites.forEach(prune);
}

exports.mochaHooks = {
  beforeAll() {
    prune(this.test.parent);
  },
};

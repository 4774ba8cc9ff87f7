const { mustCall } = require('.');

module.exports = class Countdown {
  constructor(remaining, done) {
    this.remaining = remaining;
    this.done = mustCall(done);
  }

  dec() {
    if (--this.remaining === 0) this.done();
    return this.remaining;
  }
};

// What `require('rondo')` gives: chance that a simulation cannot see by itself. Anywhere else it changes nothing.
const MOST_OPTIONS = 32;

const simulation = Math[Symbol.for('rondo.simulation')];

exports.late = function late(promise) {
  if (!simulation?.isLate()) return promise;
  const delay = () => new Promise((resolve) => simulation.later(resolve));
  return Promise.resolve(promise).finally(delay);
};

exports.choose = function choose(count) {
  if (!Number.isInteger(count) || count < 1 || count > MOST_OPTIONS) {
    throw new RangeError(`choose() needs a whole number from 1 to ${MOST_OPTIONS}, not ${String(count)}`);
  }
  return simulation ? simulation.choose(count) : 0;
};

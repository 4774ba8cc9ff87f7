// The tests of timers/promises use this only to count the listeners on a signal.
const { getEventListeners } = require('node:events');

exports.NodeEventTarget = class extends EventTarget {
  listenerCount(type) {
    return getEventListeners(this, type).length;
  }
};

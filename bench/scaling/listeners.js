// 20000 run: listeners on one emitter and one target, added, called and removed.
const size = Number(process.argv[2]);
const emitter = new (require('node:events'))().setMaxListeners(0);
const target = new EventTarget();
require('node:events').setMaxListeners(0, target);
const listeners = Array.from({ length: size }, () => () => {});
for (const listener of listeners) {
  emitter.on('event', listener);
  target.addEventListener('event', listener);
}
emitter.emit('event');
target.dispatchEvent(new Event('event'));
for (const listener of listeners.reverse()) {
  emitter.off('event', listener);
  target.removeEventListener('event', listener);
}

module.exports = function logEvents(label, emitter, types) {
  for (const type of types.split(' ')) {
    emitter.on(type, (detail) => console.log(`${label} ${type}${detail instanceof Error ? ` ${detail.code}` : ''}`));
  }
  return emitter;
};

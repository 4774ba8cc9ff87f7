// Several tests take nothing from Node's internals but a way to block.
exports.sleep = (milliseconds) => {
  for (const end = performance.now() + milliseconds; performance.now() < end; );
};

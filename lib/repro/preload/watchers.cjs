// --- Watchers ---

holdSync('watch');
wrap(fs, 'watch', (original, args) => {
  const watcher = original(...args);
  let isClosed = false;
  wrap(watcher, 'close', (close) => {
    isClosed = true;
    close();
  });
  wrap(watcher, 'emit', (emit, event) => {
    if (event[0] !== 'change') return emit(...event);
    const what = `watcher of ${basename(resolve(`${args[0]}`))} hears ${event[1]} of ${event[2]}`;
    // All watchers read from one queue.
    return holdArrival('watchers', what, () => isClosed || emit(...event), { lane: fs.watch });
  });
  return watcher;
});

// --- The clock. The thread may stand still just before it is read. ---

for (const [owner, name] of [
  [Date, 'now'],
  [performance, 'now'],
  [process.hrtime, 'bigint'],
  [process, 'hrtime'],
]) {
  // Not with `wrap`: the simulation looks only a few frames up for the code that reads the clock.
  const read = owner[name].bind(owner);
  const wrapper = (since) => {
    const from = caller();
    const step = from && stepOf(track(`reading of the clock in ${from}`, { part: 'clock' }), 'start');
    block(step);
    finish(step);
    return read(since);
  };
  owner[name] = Object.assign(wrapper, owner[name]);
}

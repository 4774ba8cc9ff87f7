// --- The clock. The thread may stand still just before it is read. ---

for (const [owner, name] of [
  [Date, 'now'],
  [performance, 'now'],
  [process.hrtime, 'bigint'],
  [process, 'hrtime'],
]) {
  wrap(owner, name, (original, args) => {
    const from = caller();
    const call = from && track(`reading of the clock in ${from}`, { part: 'clock' });
    const step = call && stepOf(call, 'start');
    block(step);
    finish(step);
    return original(...args);
  });
}

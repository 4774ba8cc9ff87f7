async function wait() {
  await Promise.resolve();
  console.log('after await');
}

wait();
Promise.resolve()
  .then(() => console.log('link 1'))
  .then(() => console.log('link 2'));

process.on('uncaughtException', (error) => console.log(`uncaught ${error.message}`));
process.on('unhandledRejection', (reason) => {
  throw new Error(reason);
});
Promise.reject('first');
Promise.reject('second');
setImmediate(() => console.log('immediate'));

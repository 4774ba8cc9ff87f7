function start(name) {
  setTimeout(function timer() {
    console.log(`timer ${name}`);
    Promise.resolve().then(function then() {
      console.log(`promise ${name}`);
    });
  }, 0);
}

start('a');
start('b');

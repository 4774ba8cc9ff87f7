const turnsAround = {
  'inside yield*': [(inner) => inner, (generator) => generator.return(1)],
  'inside yield*, with a promise': [(inner) => inner, (generator) => generator.return(Promise.resolve(1))],
  'inside yield* of an array': [() => [1, 2], (generator) => generator.return(1)],
  'inside yield* with no return': [
    (inner) => ({ [Symbol.asyncIterator]: () => ({ next: () => inner.next() }) }),
    (generator) => generator.return(1),
  ],
  'while it runs': [(inner) => inner, (generator) => (generator.next(), generator.return(Promise.resolve(1)))],
  'ahead of a next': [(inner) => inner, (generator) => (generator.return(1), generator.next())],
};

async function* numbers() {
  yield 1;
  await undefined;
  yield 2;
}

async function* outer(source) {
  yield* source;
}

(async () => {
  for (const [name, [sourceFrom, end]] of Object.entries(turnsAround)) {
    const generator = outer(sourceFrom(numbers()));
    await generator.next();
    await new Promise(setImmediate);
    let turns = 0;
    let isDone = false;
    end(generator).then(() => (isDone = true));
    for (; !isDone; turns++) await undefined;
    console.log(name, turns);
  }
})();

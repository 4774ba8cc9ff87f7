for (const name of ['Promise', 'setTimeout', 'setImmediate', 'queueMicrotask']) {
  globalThis[name] = function () {
    throw new Error(`the program's ${name} was used`);
  };
}

async function main() {
  console.log(await require('timers/promises').setTimeout(1, 'slept'));
  console.log((await require('fs/promises').stat(__dirname)).isDirectory());
  const { PassThrough, Readable, promises } = require('stream');
  await promises.pipeline(Readable.from(['a']), new PassThrough().resume());
  for await (const chunk of new Blob(['abc']).stream()) console.log(chunk.length);
}

main();

// Sleeping tasks: each of many awaits a short timer again and again, and yields to the loop in between.
const TASKS = 20000;
const ROUNDS = 10;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const turn = () => new Promise((resolve) => setImmediate(resolve));

async function task(id) {
  for (let round = 0; round < ROUNDS; round++) {
    await sleep(1 + (id % 3));
    await turn();
  }
}

Promise.all(Array.from({ length: TASKS }, (_, id) => task(id))).then((all) => console.log(`done ${all.length}`));

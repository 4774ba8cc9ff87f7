const nothing = undefined;
const key = 'size';
const shapes = [{ size: 1, find: () => ({}) }];
const frozen = Object.freeze({ size: 1 });
class Shape {
  constructor(draws) {
    if (draws) this.draw(draws ? 1 : 2);
  }
}

const faults = [
  () => nothing[key],
  () => (nothing.size = 1),
  () => shapes[0].size(),
  () => shapes[0].find().draw(...shapes),
  () => shapes[0]?.grow(),
  () => (0, frozen.draw)(),
  () => new nothing(),
  () => new Shape(true),
  () => Shape(),
  () => [...frozen],
  () => {
    for (const shape of frozen.all);
  },
  () => {
    const { size } = frozen.inner;
  },
  () => (key = 1),
  () => {
    'use strict';
    frozen.size = 2;
  },
  () => key in nothing,
  () => shapes.map(nothing),
  () => 1n + 1,
  () => new Date(NaN).toISOString(),
  function again() {
    again();
  },
  ...['', '{"a":1,}', '[1 2]', '<html><body>Not found, sorry', '"a', '{}\n x'].map((text) => () => JSON.parse(text)),
  ...['a b', '1 +', 'if else', 'let a; let a', 'import a from "a"', 'await a'].map((text) => () => (0, eval)(text)),
];

for (const fault of faults) {
  try {
    fault();
  } catch (error) {
    console.log(`${error}`);
  }
}

let turn;
function load(...names) {
  turn = 0;
  const count = () => turn < 20 && Promise.resolve().then(() => count(turn++));
  for (const name of names) import(`./support/depth-${name}.mjs`).then(() => console.log(name, 'resolved', turn));
  count();
}

load('deep', 'shallow');
setImmediate(load, 'middle');

function twoTimers(where) {
  const say = (text) => console.log(text);
  setTimeout(say, 3, `${where}: 3 ms`);
  setTimeout(say, 0, `${where}: 0 ms`);
}

function nest(depth) {
  if (depth === 2) twoTimers('deep');
  else setTimeout(nest, 0, depth + 1);
}

twoTimers('shallow');
nest(0);

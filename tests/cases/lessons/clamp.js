function twoTimers(where) {
  setTimeout(function three() {
    console.log(`${where}: 3 ms`);
  }, 3);
  setTimeout(function zero() {
    console.log(`${where}: 0 ms`);
  }, 0);
}

function nest(depth) {
  if (depth === 2) twoTimers('deep');
  else setTimeout(nest, 0, depth + 1);
}

twoTimers('shallow');
nest(0);

function abortAt(state) {
  const xhr = new XMLHttpRequest();
  const seen = [];
  for (const type of ['readystatechange', 'loadstart', 'abort', 'error', 'load', 'loadend']) {
    xhr.addEventListener(type, () => seen.push(`${type} ${xhr.readyState}`));
  }
  return new Promise((resolve) => {
    const abort = () => {
      xhr.abort();
      setTimeout(() => resolve(`${seen}; then state ${xhr.readyState}, status ${xhr.status}, text "${xhr.responseText}"`));
    };
    xhr.open('GET', 'support/hello.txt');
    xhr.addEventListener('readystatechange', () => xhr.readyState === state && abort());
    xhr.send();
    if (state === 1) abort();
  });
}

(async () => {
  for (const state of [1, 2, 3]) console.log(await abortAt(state));
})();

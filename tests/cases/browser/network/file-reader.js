const reader = new FileReader();
for (const type of ['loadstart', 'load', 'abort', 'loadend']) {
  reader.addEventListener(type, () => console.log(type, reader.readyState));
}
function read(method, blob) {
  reader[method](blob);
  return new Promise((resolve) => (reader.onloadend = () => setTimeout(resolve, 0, reader.result)));
}
(async () => {
  console.log(await read('readAsText', new Blob(['\ufeffé'])));
  console.log(await read('readAsDataURL', new Blob(['hi'], { type: 'text/plain' })));
  console.log(await read('readAsBinaryString', new Blob(['é'])));
  console.log((await read('readAsArrayBuffer', new Blob([]))).byteLength);
  reader.readAsText(new Blob(['dropped']));
  try {
    reader.readAsText(new Blob([]));
  } catch (error) {
    console.log(error.name);
  }
  reader.abort();
  console.log(reader.result, reader.error.name);
})();

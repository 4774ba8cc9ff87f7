const xhr = new XMLHttpRequest();
for (const type of ['loadstart', 'progress', 'load', 'loadend']) {
  xhr.upload.addEventListener(type, (event) => console.log(`upload ${type} ${event.loaded} of ${event.total}`));
}
xhr.onloadstart = xhr.onload = (event) => console.log(event.type);
xhr.open('POST', 'support/hello.txt');
xhr.send('four');

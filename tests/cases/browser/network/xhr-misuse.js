function attempt(action) {
  try {
    action();
    console.log('allowed');
  } catch (error) {
    console.log(error.name);
  }
}

const xhr = new XMLHttpRequest();
attempt(() => xhr.send());
attempt(() => xhr.setRequestHeader('a', 'b'));
attempt(() => xhr.open('a b', 'support/hello.txt'));
attempt(() => xhr.open('TRACE', 'support/hello.txt'));
attempt(() => xhr.open('GET', 'http://['));
xhr.open('get', 'support/hello.txt', false);
attempt(() => xhr.setRequestHeader('a', 'b\r\nc: d'));
attempt(() => (xhr.timeout = 1));
attempt(() => (xhr.responseType = 'json'));
xhr.open('get', 'support/hello.txt#end');
xhr.responseType = 'arraybuffer';
xhr.send();
attempt(() => xhr.send());
xhr.onload = (event) => {
  attempt(() => (xhr.responseType = 'text'));
  console.log(event.constructor.name, event.loaded, xhr.response.byteLength, xhr.response === xhr.response);
  console.log(xhr.statusText, xhr.responseURL.endsWith('/support/hello.txt'), xhr.getResponseHeader('missing'), `${xhr}`);
};

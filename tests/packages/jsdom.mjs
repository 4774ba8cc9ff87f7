import { JSDOM } from 'jsdom';
import { serve } from './support/loopback.cjs';

const FILES = {
  '/': ['text/html; charset=shift_jis', Buffer.from('<p>\x93\xfa\x96\x7b</p><script src="/app.js"></script>', 'latin1')],
  '/app.js': ['text/javascript', 'document.title = (1234.5).toLocaleString("de")'],
};

const server = await serve(({ url }, response) => {
  const [type, body] = FILES[url];
  response.writeHead(200, { 'content-type': type, connection: 'close' }).end(body);
});
const { window } = await JSDOM.fromURL(`http://127.0.0.1:${server.address().port}/`, {
  resources: 'usable',
  runScripts: 'dangerously',
});
await new Promise((resolve) => window.addEventListener('load', resolve));
console.log(window.document.querySelector('p').textContent, window.document.title);
window.close();
server.close();

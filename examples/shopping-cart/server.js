// The back end of index.html. A second request can read the cart before the first has written it, and a book is lost.
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

let stored = 0;
const database = {
  read: () => sleep(5, stored),
  write: (count) => sleep(5).then(() => (stored = count)),
};

http
  .createServer(async (_request, response) => {
    const count = (await database.read()) + 1;
    await database.write(count);
    response.end(JSON.stringify(count));
  })
  .listen(3000);

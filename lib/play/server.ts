/** Serves the page, and the traces that it asks for, to whoever has the address and to nobody else. */
import { Problem } from '../suite/system';
import { type Bytes, HOSTS, type Program, type Runner, VIEWS } from './programs';

const ADDRESS = '127.0.0.1';
/** A longer source is not shown in a trace. JSON may take six bytes for one of it. */
export const MOST_SOURCE = 1 << 20;
const MOST_BODY = 7 * MOST_SOURCE;

interface Request {
  method: string;
  url: string;
  headers: Record<string, string | undefined>;
  setEncoding(encoding: string): Request;
  on(event: string, listener: (text: string) => void): Request;
}

interface Response {
  writeHead(status: number, headers: object): Response;
  end(body: Bytes | string): void;
  on(event: 'close', listener: () => void): void;
}

interface Server {
  listen(port: number, address: string, listener: () => void): Server;
  on(event: 'error', listener: (error: Error) => void): Server;
  address(): { port: number };
}

const http = require<{
  createServer(listener: (request: Request, response: Response) => void): Server;
}>('../node/http');
const { getRandomValues } = require<{ getRandomValues(bytes: Uint8Array): Uint8Array }>('../node/crypto');

/** Takes as long wherever the two differ. */
function beginsWith(text: string, secret: string): boolean {
  let difference = 0;
  for (let i = 0; i < secret.length; i++) difference |= secret.charCodeAt(i) ^ text.charCodeAt(i);
  return difference === 0;
}

function send(response: Response, status: number, body: Bytes | string, type = 'text/plain'): void {
  response
    .writeHead(status, {
      'Content-Type': `${type}; charset=utf-8`,
      'Cache-Control': 'no-store',
      'Content-Security-Policy': "frame-ancestors 'none'",
      // With `no-referrer` a browser may send `Origin: null`.
      'Referrer-Policy': 'same-origin',
      'X-Content-Type-Options': 'nosniff',
      ...(status !== 200 && { Connection: 'close' }),
    })
    .end(body);
}

function run(body: string, response: Response, programs: Program[], runner: Runner): void {
  const { name, host, view, source } = JSON.parse(body);
  const program = programs.find(({ listed }) => listed.name === name);
  if (!program || !HOSTS.includes(host) || !VIEWS.includes(view) || typeof source !== 'string')
    throw new Problem('The request needs a program, a host, a view and a source.');
  if (source.length > MOST_SOURCE) throw new Problem('The source is over 1 MiB.');
  const { result, stop } = runner.start({ program, host, view, draft: source });
  // The page gives up on a request as soon as the text changes again.
  response.on('close', stop);
  result.then((json) => send(response, 200, json, 'application/json'));
}

/** Gives the address. */
export function serve(port: number, page: () => string, programs: Program[], runner: Runner): Promise<string> {
  const secret = Array.from(getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
  const folder = `/${secret}/`;
  let own: { host: string; origin: string };
  const server = http.createServer((request, response) => {
    const { method, url, headers } = request;
    const attempt = (action: () => void) => {
      try {
        action();
      } catch (error) {
        send(response, 400, (error as Error).message);
      }
    };
    // Another site's page can send requests here, and through a name of its own even read the answers.
    const isOwn = headers.host === own.host && (headers.origin ?? own.origin) === own.origin;
    if (!isOwn || !beginsWith(url, folder)) return send(response, 403, 'Use the address that rondo play printed.');
    const route = `${method} ${url.slice(folder.length).split('?')[0]}`;
    if (route === 'GET ') return attempt(() => send(response, 200, page(), 'text/html'));
    if (route !== 'POST run') return send(response, 404, 'There is no such page.');
    if (!(Number(headers['content-length']) <= MOST_BODY)) return send(response, 413, 'The source is over 1 MiB.');
    let body = '';
    request
      .setEncoding('utf8')
      .on('data', (more) => (body += more))
      .on('end', () => attempt(() => run(body, response, programs, runner)));
  });
  return new Promise((resolve, reject) => {
    server.on('error', (error) => reject(new Problem(`cannot listen: ${error.message}.`)));
    server.listen(port, ADDRESS, () => {
      const host = `${ADDRESS}:${server.address().port}`.replace(/:80$/, '');
      own = { host, origin: `http://${host}` };
      resolve(own.origin + folder);
    });
  });
}

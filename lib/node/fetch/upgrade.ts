/** How Node's `WebSocket` gets its connection: the way of `fetch`, with an upgrade at its end. */
import { objection } from '../../web/fetch/policy';
import type { Dispatcher, Field, Question } from '../../web/fetch/types';
import type { URL } from '../../web/url';
import type { Connection, Upgrade, Upgraded } from '../../web/websocket/types';
import type { IncomingMessage } from '../http/incoming';
import type { Socket } from '../net/socket';
import { type Controller, fieldsOf, optionsFor } from './dispatcher';
import { dispatcherFor, headersOf, requestFor } from './transport';

const { queueMicrotask } = binding('loop');

/** Only a switch of protocols has a result. The status is 0 if there was no answer. */
type Heard = (status: number, result?: Upgraded) => void;
type Abort = () => void;

function upgraded(headers: Field[], socket: Socket): Upgraded {
  // Until there is a reader, an error shows only as the end of the connection.
  socket.on('error', () => {});
  const connection: Connection = {
    read: ({ data, broken, closed }) => void socket.on('data', data).on('error', broken).on('close', closed),
    write: (bytes, written) => void socket.write(bytes, written),
    keepAlive: (isWanted) => void (isWanted ? socket.ref() : socket.unref()),
    destroy: () => void socket.destroy(),
  };
  return { headers, connection };
}

function askDirectly(url: URL, sent: string[], heard: Heard): Abort {
  const request = requestFor('GET', url, ['host', url.host, 'connection', 'upgrade', 'upgrade', 'websocket', ...sent]);
  request.on('upgrade', (response: IncomingMessage, socket: Socket, rest: Uint8Array) => {
    socket.setTimeout(0);
    if (rest.length > 0) socket.unshift(rest);
    heard(response.statusCode, upgraded(fieldsOf(response.rawHeaders, undefined), socket));
  });
  request.on('response', (response: IncomingMessage) => {
    heard(response.statusCode);
    request.destroy();
  });
  request.on('error', () => heard(0)).end();
  return () => request.destroy();
}

function askDispatcher(dispatcher: Dispatcher, url: URL, sent: string[], heard: Heard): Abort {
  let controller: Controller | undefined;
  const abort = () => controller?.abort(new Error('The request was aborted'));
  const handler = {
    onRequestStart: (given: Controller) => void (controller = given),
    onRequestUpgrade: (given: Controller, status: number, parsed: object, socket: Socket) =>
      heard(status, upgraded(fieldsOf(given?.rawHeaders, parsed), socket)),
    onResponseStart(_: Controller, status: number) {
      if (status < 200) return;
      heard(status);
      abort();
    },
    onResponseData() {},
    onResponseEnd() {},
    onResponseError: () => heard(0),
  };
  try {
    dispatcher.dispatch({ ...optionsFor('GET', url, sent), body: null, upgrade: 'websocket' }, handler);
  } catch {
    heard(0);
  }
  return abort;
}

export const upgrade: Upgrade = ({ url, headers, dispatcher: given }, done) => {
  let isWanted = true;
  let abort: Abort | undefined;
  // From a microtask, so that whoever awaits `open` goes on before the first message comes in a tick.
  const finish = (result?: Upgraded) => queueMicrotask(() => (isWanted ? done(result) : result?.connection.destroy()));
  const ask = (fields: Field[], mayLogIn: boolean) => {
    const how = { mode: 'websocket', cache: 'no-store', referrer: 'about:client', kind: 'WebSocket' };
    const question: Question = { ...how, method: 'GET', url: url.href, headers: fields, body: null, dispatcher: given };
    if (objection(question, url.port)) return finish();
    let isHeard = false;
    const heard: Heard = (status, result) => {
      if (isHeard) return;
      isHeard = true;
      if (status !== 401 || !mayLogIn || !isWanted) return finish(result);
      const text = binding('text');
      const credentials = text.decode(text.encode(`${url.username}:${url.password}`), 'base64');
      ask([...fields, ['authorization', `Basic ${credentials}`]], false);
    };
    const sent = headersOf(question, url).slice(4);
    const dispatcher = dispatcherFor(question);
    abort = dispatcher ? askDispatcher(dispatcher, url, sent, heard) : askDirectly(url, sent, heard);
  };
  ask(headers, Boolean(url.username || url.password));
  return {
    abort() {
      isWanted = false;
      abort?.();
    },
  };
};

/** How a page's `WebSocket` gets its connection. */
import { objection } from '../../../web/fetch/policy';
import type { Field } from '../../../web/fetch/types';
import { currentSite } from '../../../web/url/site';
import type { Connection, Upgrade } from '../../../web/websocket/types';
import { ask } from './http';

export const upgrade: Upgrade = ({ url, headers: given }, done) => {
  let isWanted = true;
  if (objection({}, url.port)) {
    binding('loop').queueTask('network', 'connect', () => isWanted && done());
    return { abort: () => (isWanted = false) };
  }
  let reader: Parameters<Connection['read']>[0] | undefined;
  const abort = () => {
    isWanted = false;
    line.close();
  };
  const connection: Connection = {
    read: (each) => (reader = each),
    write: (bytes, written) => line.write(bytes, written),
    keepAlive: () => line.linger(),
    destroy: () => line.fail(),
  };
  const headers: Field[] = [
    ['connection', 'Upgrade'],
    ['upgrade', 'websocket'],
    ['origin', currentSite().origin],
    ...given,
  ];
  const line = ask(
    { method: 'GET', url, headers, body: null, usesCookies: true },
    {
      head({ status, headers }) {
        if (status !== 101) abort();
        isWanted = false;
        done(status === 101 ? { headers, connection } : undefined);
      },
      data: (bytes) => reader?.data(bytes),
      ended: () => (isWanted ? done() : reader?.closed()),
    },
  );
  return { abort };
};

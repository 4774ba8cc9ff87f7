/** https://html.spec.whatwg.org/multipage/web-messaging.html#posting-messages */
import { currentSite } from '../web/url/site';
import { domException } from '../web/webidl';

const native = binding('ports');

// A page has no other window to post to, so the posted message task source is one channel to itself.
const [sender, receiver] = native.newPair();
native.forward(receiver, globalThis, { origin: currentSite().origin, source: globalThis });
native.start.call(receiver);

function isThisOrigin(targetOrigin: string): boolean {
  if (targetOrigin === '*' || targetOrigin === '/') return true;
  const { URL }: typeof import('../web/url') = require('../web/url');
  const url = URL.parse(targetOrigin);
  if (url) return url.origin === currentSite().origin;
  throw domException(`Invalid target origin '${targetOrigin}' in a call to 'postMessage'.`, 'SyntaxError');
}

/** @global window enumerable */
export function postMessage(message: unknown, target: unknown = null, transfer: unknown = undefined): void {
  if (arguments.length === 0) throw new TypeError("Failed to execute 'postMessage': 1 argument required.");
  const isOptions = typeof target === 'object' && arguments.length < 3;
  const options = (isOptions ? target : { targetOrigin: `${target}`, transfer }) as Record<string, unknown> | null;
  const list = options?.transfer === undefined ? undefined : { transfer: options.transfer };
  if (isThisOrigin(`${options?.targetOrigin ?? '/'}`)) native.postMessage.call(sender, message, list);
  else native.structuredClone(message, list as { transfer: object[] });
}

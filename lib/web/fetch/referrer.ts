/** https://w3c.github.io/webappsec-referrer-policy/#determine-requests-referrer */
import { URL } from '../url';
import { isTrustworthy } from './fields';

const LONGEST = 4096;

/** The value of the Referer header, if there is to be one. */
export function refererFor(referrer: string, policy: string, target: string): string | undefined {
  const from = new URL(referrer);
  const to = new URL(target);
  if (!from.protocol.startsWith('http') || policy === 'no-referrer') return undefined;
  from.username = from.password = from.hash = '';
  const origin = `${from.origin}/`;
  const whole = from.href.length > LONGEST ? origin : from.href;
  const isOwn = from.origin === to.origin;
  const isDowngrade = isTrustworthy(from) && !isTrustworthy(to);
  if (policy === 'unsafe-url') return whole;
  if (policy === 'origin') return origin;
  if (policy === 'same-origin') return isOwn ? whole : undefined;
  if (policy === 'origin-when-cross-origin') return isOwn ? whole : origin;
  if (isDowngrade) return undefined;
  return policy === 'no-referrer-when-downgrade' || (isOwn && policy !== 'strict-origin') ? whole : origin;
}

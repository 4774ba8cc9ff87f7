/** rondo's own `fetch` and `XMLHttpRequest`, once they have loaded. Any other is a mock. */
export const ownClients = new WeakSet<object>();

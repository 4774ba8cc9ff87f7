// --- Messages on ports and broadcast channels ---

const { BroadcastChannel, MessagePort, parentPort } = require('node:worker_threads');

// Node calls this for each event of a target, whichever way the program listens.
const DISPATCH = Symbol.for('nodejs.internal.kHybridDispatch');
const PORTS_IN_MESSAGE = Symbol.for('nodejs.internal.kCurrentlyReceivingPorts');
const inboxes = new WeakMap();
let portCount = 0;

const newInbox = (port, name) => inboxes.set(port, { what: `message ${name}`, messages: [], unheard: 0 });
const hasNoListener = (port) => port.listenerCount?.('message') === 0;

// A port that has lost its last listener keeps its messages for the next.
function handOver(port) {
  const inbox = inboxes.get(port);
  if (hasNoListener(port)) return void inbox.unheard++;
  const message = inbox.messages.shift();
  port[PORTS_IN_MESSAGE] = message?.ports;
  message?.dispatch();
}

// Ports are numbered in the order in which the program first listens to them.
function listenTo(port) {
  if (!inboxes.has(port) && caller())
    newInbox(port, port === parentPort ? 'from the parent' : `on port ${++portCount}`);
  for (const inbox = inboxes.get(port); inbox?.unheard > 0; inbox.unheard--)
    gate(undefined, () => handOver(port), { lane: port, isDeferred: true });
}
for (const name of ['addEventListener', 'addListener', 'on', 'once']) {
  wrap(MessagePort.prototype, name, (original, args, port) => {
    if (args[0] === 'message') listenTo(port);
    return original(...args);
  });
}
const onmessage = Object.getOwnPropertyDescriptor(MessagePort.prototype, 'onmessage');
wrap(onmessage, 'set', (original, args, port) => original(args[0], listenTo(port)));
Object.defineProperty(MessagePort.prototype, 'onmessage', onmessage);

function holdMessage(dispatch, event, port) {
  if (port instanceof BroadcastChannel && !inboxes.has(port)) newInbox(port, `on the channel ${port.name}`);
  const inbox = inboxes.get(port);
  if (inbox && event[1] === 'close') return gate(undefined, () => dispatch(...event), { lane: port });
  if (!inbox || event[1] !== 'message' || hasNoListener(port)) return dispatch(...event);
  const data = event[2] ? event[2].data : event[0];
  inbox.messages.push({ data, ports: port[PORTS_IN_MESSAGE], dispatch: () => dispatch(...event) });
  holdArrival('ports', inbox.what, () => handOver(port), { lane: port });
}
recordMessages((port) => holdMessage(() => {}, [undefined, 'message'], port));

for (const { prototype } of [MessagePort, BroadcastChannel]) {
  wrap(prototype, DISPATCH, holdMessage);
  wrap(prototype, 'close', (original, args, port) => {
    inboxes.get(port)?.messages.splice(0);
    return original(...args);
  });
}
wrap(require('node:worker_threads'), 'receiveMessageOnPort', (original, [port]) => {
  const message = inboxes.get(port)?.messages.shift();
  return message ? { message: message.data } : original(port);
});

// --- Sockets and pipes. HTTP is known by its request, and any other connection by its number. ---

const net = require('node:net');
const REQUEST_LINE = /^([A-Z-]+ \S+) HTTP\/1\.[01]\r\n/;
const inputs = new WeakMap();
const socketCounts = { client: 0, server: 0, pipe: 0 };

function beginInput(socket, what, part = 'sockets') {
  inputs.set(socket, { what, call: track(what, { part, isArrival: true }), length: 0 });
  return inputs.get(socket);
}
const requestIn = (data) => REQUEST_LINE.exec(data?.slice?.(0, 2048).toString('latin1'))?.[1];

const unaccepted = new Map();
wrap(net.Server.prototype, 'emit', (emit, event, server) => {
  const [type, socket] = event;
  if (!/^(secureC|c)onnection$/.test(type) || !socket._handle) return emit(...event);
  // Otherwise the HTTP parser would take the bytes straight from the handle.
  socket._handle._consumed = true;
  beginInput(socket, `data to server socket ${++socketCounts.server}`).isServer = true;
  if (type !== 'connection') return emit(...event);
  unaccepted.set(socket, server);
  const accept = () => unaccepted.delete(socket) && emit(...event);
  return holdArrival('sockets', 'connection to a server', accept, { lane: socket });
});

// As the kernel does with a connection that has yet to be accepted.
wrap(net.Server.prototype, 'close', (close, args, server) => {
  for (const [socket, its] of unaccepted) if (its === server && unaccepted.delete(socket)) reset(socket);
  return close(...args);
});
const reset = (socket, error) => Object.assign(socket, { resetAndClosing: !!socket.remoteFamily }).destroy(error);

function holdConnecting(socket, call) {
  for (const name of ['connect', 'connect6']) {
    wrap(socket._handle, name, (original, [request, ...rest], handle) => {
      const [fault, { oncomplete }] = [stepOf(call, 'act'), request];
      request.oncomplete = (status, ...more) =>
        gate(stepOf(call, status ? 'refused' : 'end'), () => oncomplete.call(request, status, ...more));
      if (!fault) return original(request, ...rest);
      finish(fault);
      setTimeout(request.oncomplete, 0, errorOf(fault).errno, handle, request, false, false);
      return 0;
    });
  }
}

const connecting = new WeakMap();
wrap(net.Socket.prototype, 'emit', (emit, event, socket) => {
  if (event[0] === 'connectionAttempt') {
    if (!connecting.has(socket)) {
      if (!inputs.has(socket)) beginInput(socket, `data to client socket ${++socketCounts.client}`);
      connecting.set(socket, track('connect', { part: 'sockets' }));
    }
    holdConnecting(socket, connecting.get(socket));
  }
  if (event[0] === 'connect' && connecting.has(socket)) record(connecting.get(socket), 'end');
  if (event[0] === 'connectionAttemptFailed') record(connecting.get(socket), 'refused');
  if (event[0] === 'error' && event[1]?.syscall === 'read') record(inputs.get(socket), 'reset', event[1]);
  return emit(...event);
});

let traffic = net.Socket.prototype;
traffic = recordTraffic();
wrap(traffic, 'write', (original, args, socket) => {
  const request = requestIn(args[0]);
  if (request) beginInput(socket, `response to ${request}`);
  return original(...args);
});

// Where a step's bytes begin in this chunk, or -1. Headers may be of another length than in the simulation.
function placeOf({ byte = 0, text }, chunk, offset) {
  const place = Math.max(byte - offset, 0);
  if (place === 0 || !text) return place < chunk.length ? place : -1;
  return chunk.indexOf(text, Math.max(place - 64, 0));
}

wrap(traffic, 'push', (push, [chunk, ...rest], socket) => {
  if (typeof chunk === 'string') return push(chunk, ...rest);
  let input = inputs.get(socket) ?? beginInput(socket, `data to pipe ${++socketCounts.pipe}`);
  const request = input.isServer && requestIn(chunk);
  if (request) input = Object.assign(beginInput(socket, `request ${request}`), { isServer: true });
  const { call, length } = input;
  let wantsMore = true;
  const deliver = (step, piece) => {
    // What comes while a chunk is held is read with it.
    if (!step && piece && input.pieces) return input.pieces.push(piece);
    const pieces = [piece];
    const run = () => {
      if (input.pieces === pieces) input.pieces = undefined;
      if (socket.destroyed) return;
      if (step?.fails) return reset(socket, errorOf(step, null));
      wantsMore = push(pieces.length > 1 ? Buffer.concat(pieces) : piece);
      if (piece === null && hasReturned) socket.read(0);
    };
    input.pieces = piece && step ? pieces : undefined;
    const isShort = () => input.pieces === pieces && Buffer.concat(pieces).length < step.length;
    gate(step, run, { lane: socket, isShort });
  };
  let hasReturned = false;
  record(call, chunk ? 'end' : 'close', { byte: length, chunk });
  if (chunk === null) deliver(stepOf(call, 'close') ?? call.late, null);
  for (let start = 0, step; start < chunk?.length; ) {
    const next = call.steps.find((each) => !each.does && !each.isPlaced);
    const place = next ? placeOf(next, chunk.subarray(start), length + start) : -1;
    if (place === 0 && !step) {
      step = Object.assign(next, { isPlaced: true });
      continue;
    }
    const end = place > 0 ? start + place : chunk.length;
    deliver(step ?? (next ? undefined : call.late), chunk.subarray(start, end));
    [start, step] = [end, undefined];
  }
  input.length += chunk?.length ?? 0;
  hasReturned = true;
  return wantsMore;
});

wrap(net.Socket.prototype, '_onTimeout', (original, _, socket) => {
  const follows = (other) => other.isTimer;
  holdArrival('sockets', `socket timeout of ${socket.timeout} ms`, () => socket.destroyed || original(), {
    isTimer: true,
    follows,
  });
});

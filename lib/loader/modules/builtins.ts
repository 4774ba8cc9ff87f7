/** The names of Node's built-in modules. */

const PLAIN_NAMES =
  '_http_agent _http_client _http_common _http_incoming _http_outgoing _http_server _tls_common _tls_wrap assert ' +
  'assert/strict async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns ' +
  'dns/promises domain events fs fs/promises http http2 https inspector inspector/promises module net os path ' +
  'path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl stream ' +
  'stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events tty url ' +
  'util util/types v8 vm wasi worker_threads zlib';

export const builtinModules = `${PLAIN_NAMES} node:ffi node:sea node:sqlite node:test node:test/reporters`.split(' ');

const names = new Set(builtinModules);
const host = binding('loop').node;

export function isBuiltin(specifier: string): boolean {
  return names.has(specifier) || (`${specifier}`.startsWith('node:') && names.has(specifier.slice(5)));
}

export function loadBuiltin(specifier: string): object {
  if (!isBuiltin(specifier)) throw require<typeof import('./faults')>('./faults').unknownBuiltin(specifier);
  const name = specifier.startsWith('node:') ? specifier.slice(5) : specifier;
  return (
    host.builtin(name === 'sys' ? 'util' : name) ?? require<typeof import('./absent')>('./absent').absentBuiltin(name)
  );
}

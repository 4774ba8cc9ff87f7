/** Built-ins that rondo lacks. Packages often load one that they never use, so only a call fails. */
import { unsupported } from '../../base/errors';

/** The functions and classes of each. `import { name }` needs them by name. */
const MEMBERS: Record<string, string> = {
  _tls_common: 'SecureContext createSecureContext',
  _tls_wrap: 'Server TLSSocket connect createServer',
  dgram: 'Socket createSocket',
  ffi: 'DynamicLibrary dlclose dlopen dlsym',
  http2:
    'Http2ServerRequest Http2ServerResponse connect createSecureServer createServer getDefaultSettings ' +
    'getPackedSettings getUnpackedSettings performServerHandshake',
  inspector: 'Session close open waitForDebugger',
  'inspector/promises': 'Session close open waitForDebugger',
  repl: 'REPLServer Recoverable start',
  sea: 'getAsset getAssetAsBlob getAssetKeys getRawAsset',
  sqlite: 'DatabaseSync Session StatementSync backup',
  trace_events: 'createTracing getEnabledCategories',
  wasi: 'WASI',
};

/** What packages read to learn that a facility is not in use, which is true here. */
const FACTS: Record<string, object> = {
  http2: { constants: {} },
  inspector: { url: () => undefined },
  sea: { isSea: () => false },
};

const made = new Map<string, object>();

export function absentBuiltin(name: string): object {
  let exports = made.get(name);
  if (exports) return exports;
  exports = { ...FACTS[name] };
  for (const member of MEMBERS[name]?.split(' ') ?? []) {
    // Not an arrow, so that it can be constructed and extended.
    const refuse = function () {
      throw unsupported(`${name}.${member}`);
    };
    Object.assign(exports, { [member]: Object.defineProperty(refuse, 'name', { value: member }) });
  }
  made.set(name, exports);
  return exports;
}

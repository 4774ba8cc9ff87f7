/** @global node window worker */
export const console = binding('console').console;

if (binding('loop').scope === 'node') {
  const extras = (): typeof import('./global') => require('./global');
  for (const name of ['Console', '_stdout', '_stderr'] as const) {
    Object.defineProperty(console, name, {
      configurable: true,
      enumerable: name === 'Console',
      get: () => extras().getExtra(name),
      set: (value) => extras().setExtra(name, value),
    });
  }
}

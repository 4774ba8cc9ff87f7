/** The environment of a Jest test. Jest's own two have stand-ins in the main realm, which load in no time. */
import { dirname } from '../loader/modules/paths';
import type { Environment, Start } from './jest';
import { requireFrom } from './packages';

type Class = new (...args: unknown[]) => object;

const timers = binding('timers');

/** What Node has and jsdom's window does not. Packages look for these, and schedule their work by what they find. */
const NOT_IN_JSDOM =
  'setImmediate clearImmediate MessageChannel MessagePort BroadcastChannel fetch Request Response structuredClone ' +
  'TextEncoder TextDecoder ReadableStream WritableStream TransformStream';

/** Jest compiles each module for the environment's context. For this one, that means the main realm. */
function mainRealmAsContext(): object {
  type Run = (this: { runInThisContext(options?: object): unknown }, context: unknown, options?: object) => unknown;
  const vm = require<{
    compileFunction(code: string, parameters: string[], options?: { parsingContext?: unknown }): unknown;
    Script: { prototype: { runInContext: Run } };
  }>('../node/vm');
  const context = {};
  const { compileFunction } = vm;
  vm.compileFunction = (code, parameters, options) =>
    compileFunction(
      code,
      parameters,
      options?.parsingContext === context ? { ...options, parsingContext: undefined } : options,
    );
  for (const name of ['SourceTextModule', 'SyntheticModule'].filter((each) => each in vm)) {
    const classes = vm as unknown as Record<string, Class>;
    const Module = classes[name];
    classes[name] = class extends Module {
      constructor(...args: unknown[]) {
        const options = args.at(-1) as { context?: unknown } | undefined;
        const isOurs = options?.context === context;
        super(...(isOurs ? args.with(-1, { ...options, context: undefined }) : args));
        if (isOurs) Object.assign(this, { context });
      }
    };
  }
  const { prototype } = vm.Script;
  const { runInContext } = prototype;
  prototype.runInContext = function (given, options) {
    return given === context ? this.runInThisContext(options) : runInContext.call(this, given, options);
  };
  return context;
}

function becomeJsdom({ config }: Start): void {
  const { openWindow }: typeof import('./window') = require('./window');
  openWindow({
    like: 'jsdom',
    from: dirname(config.testEnvironment),
    url: 'http://localhost/',
    ...config.testEnvironmentOptions,
  });
  const global = globalThis as Record<string, unknown>;
  for (const name of NOT_IN_JSDOM.split(' ')) delete global[name];
  for (const name of ['setTimeout', 'setInterval'] as const) {
    global[name] = (callback: () => void, delay = 0, ...rest: unknown[]) =>
      Number((timers[name] as (...args: unknown[]) => Timeout)(callback, Math.max(delay | 0, 0), ...rest));
  }
}

export function standIn(start: Start): Environment {
  const { folder, config, kind } = start;
  const global = globalThis as Environment['global'];
  const isPage = kind === 'jsdom';
  const { ModuleMocker } = requireFrom<Record<string, Class>>(folder, 'jest-mock');
  const fakes = requireFrom<Record<string, Class>>(folder, '@jest/fake-timers');
  const fs = require<Record<string, unknown>>('../node/fs');
  const natives = { promise: Promise, now: Date.now, 'read-file': fs.readFileSync, 'write-file': fs.writeFileSync };
  for (const [name, value] of Object.entries({ ...natives, 'exists-file': fs.existsSync })) {
    Object.defineProperty(global, Symbol.for(`jest-native-${name}`), { value });
  }
  Object.defineProperty(global, 'jest-symbol-do-not-touch', { value: Symbol });
  if (isPage) becomeJsdom(start);
  Object.assign(global, config.globals);
  const moduleMocker = new ModuleMocker(global);
  const timerConfig = isPage
    ? { idToRef: (id: number) => id, refToId: (id: number) => id }
    : {
        idToRef: (id: number) => ({ id, ref: Object.prototype.valueOf, unref: Object.prototype.valueOf }),
        refToId: (timer?: { id: number }) => timer?.id,
      };
  const context = mainRealmAsContext();
  const conditions = config.testEnvironmentOptions.customExportConditions;
  return {
    global,
    moduleMocker,
    fakeTimers: new fakes.LegacyFakeTimers({ config, global, moduleMocker, timerConfig }),
    fakeTimersModern: new fakes.ModernFakeTimers({ config, global }),
    getVmContext: () => context,
    exportConditions: () => conditions ?? (isPage ? ['browser'] : ['node', 'node-addons']),
  } as Environment;
}

export function real({ folder, config, globalConfig, docblockPragmas, path }: Start): Environment {
  const exports = requireFrom<Class & { default?: Class }>(folder, config.testEnvironment);
  const { console } = globalThis as { console?: unknown };
  const environment = new (exports.default ?? exports)(
    { globalConfig, projectConfig: config },
    { console, docblockPragmas, testPath: path },
  ) as Environment;
  environment.global.console = console;
  return environment;
}

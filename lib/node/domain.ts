/** A domain follows asynchronous work as a store does. Nothing is hooked until a program makes one. */
import EventEmitter = require('./events');
import process = require('./process');
import { AsyncLocalStorage } from './async_hooks';
import { unhandledError } from './events/faults';

type Callable = (this: unknown, ...args: unknown[]) => unknown;
type Member = { domain?: Domain | null };

/** One use of `enter`. Work that it starts keeps it after its `exit`, but then no longer has the ones around it. */
interface Entry {
  domain: Domain;
  outer?: Entry;
}

const entries = new AsyncLocalStorage();
const current = () => entries.getStore() as Entry | undefined;

function assignDomain(target: object, value: Domain | null): void {
  Object.defineProperty(target, 'domain', { value, writable: true, configurable: true, enumerable: false });
}

function tag(error: unknown, domain: Domain, facts: object): unknown {
  if (Object(error) === error) assignDomain(Object.assign(error as object, facts), domain);
  return error;
}

/** Leaves each entry up to and with `last`. */
function leave(last: Entry): void {
  const { outer } = last;
  for (let entry = current(); entry && entry !== outer; ) {
    const next: Entry | undefined = entry.outer;
    entry.outer = undefined;
    entry = next;
  }
  entries.enterWith(outer);
}

function hasListener(entry: Entry | undefined): boolean {
  return entry !== undefined && (entry.domain.listenerCount('error') > 0 || hasListener(entry.outer));
}

/** A listener runs outside its domain, so what it throws goes to the next one out. */
function handleUncaught(error: unknown, { domain }: Entry): boolean {
  while (current()?.domain === domain) domain.exit();
  try {
    return domain.emit('error', tag(error, domain, { domainThrown: true }));
  } catch (second) {
    const outer = current();
    if (!outer) throw second;
    return handleUncaught(second, outer);
  }
}

function handleEmitted(emitter: object, domain: Domain, error: unknown): void {
  const entry = current();
  let outer = entry;
  while (outer && outer.domain === entry?.domain) outer = outer.outer;
  entries.enterWith(outer);
  domain.emit(
    'error',
    tag(error || unhandledError(undefined), domain, { domainEmitter: emitter, domainThrown: false }),
  );
  entries.enterWith(entry);
}

let isHooked = false;

function hook(): void {
  isHooked = true;
  const { init, prototype } = EventEmitter;
  const plainEmit = prototype.emit;
  Object.defineProperty(process, 'domain', {
    get: () => current()?.domain ?? null,
    set() {},
    enumerable: true,
    configurable: true,
  });

  EventEmitter.init = function (options) {
    assignDomain(this, this instanceof Domain ? null : (current()?.domain ?? null));
    init.call(this, options);
  };

  prototype.emit = function emit(this: EventEmitter & Member, type, ...args) {
    const { domain } = this;
    if (this === (process as object)) {
      const isUncaught = type === 'uncaughtException' || type === 'unhandledRejection';
      if (isUncaught && hasListener(current())) return handleUncaught(args[0], current() as Entry);
      if (isUncaught) entries.enterWith(undefined);
    } else if (domain && type !== 'error') {
      return domain.run(() => plainEmit.call(this, type, ...args)) as boolean;
    } else if (domain && this.listenerCount(type) === 0) {
      handleEmitted(this, domain, args[0]);
      return false;
    }
    return plainEmit.call(this, type, ...args);
  };
}

export class Domain extends EventEmitter {
  declare domain: Domain | null;
  members: Member[] = [];

  constructor() {
    if (!isHooked) hook();
    super();
  }

  enter(): void {
    entries.enterWith({ domain: this, outer: current() });
  }

  exit(): void {
    let entry = current();
    while (entry && entry.domain !== this) entry = entry.outer;
    if (entry) leave(entry);
  }

  /** If `callback` throws, the domain stays entered, which is how the error finds it. */
  run(callback: Callable, ...args: unknown[]): unknown {
    this.enter();
    const result = callback.apply(this, args);
    this.exit();
    return result;
  }

  add(member: Member): void {
    if (member.domain === this) return;
    for (let above = this.domain; above; above = above.domain) if (above === member) return;
    member.domain?.remove(member);
    assignDomain(member, this);
    this.members.push(member);
    // A timer has no events, so its callback is bound.
    const timer = member as { _onTimeout?: Callable };
    const callback = timer._onTimeout;
    if (typeof callback !== 'function') return;
    timer._onTimeout = (...args) => (member.domain?.bind(callback) ?? callback).apply(member, args);
  }

  remove(member: Member): void {
    member.domain = null;
    this.members = this.members.filter((each) => each !== member);
  }

  bind(callback: Callable): Callable {
    const domain = this;
    function runBound(this: unknown, ...args: unknown[]) {
      return domain.run(() => callback.apply(this, args));
    }
    assignDomain(runBound, this);
    return runBound;
  }

  intercept(callback: Callable): Callable {
    const domain = this;
    return function runIntercepted(error, ...args) {
      if (!(error instanceof Error)) return domain.run(() => callback.apply(this, args));
      domain.emit('error', tag(error, domain, { domainBound: callback, domainThrown: false }));
      return undefined;
    };
  }
}

export function create(): Domain {
  return new Domain();
}

export const createDomain = create;

Object.defineProperty(exports, 'active', { get: () => current()?.domain ?? null, enumerable: true });

/** `localStorage` and `sessionStorage`, which start empty in each run. */
import { defineInterface, illegalConstructor } from '../web/webidl';
import { domError } from './dom/tree/native';

/** In UTF-16 code units, as in browsers. */
const QUOTA = 5 * 1024 * 1024;

interface Area {
  items: Map<string, string>;
  size: number;
  /** For `key`, until the next item is added or removed. */
  keys?: string[];
}

const areas = new WeakMap<object, Area>();

function areaOf(storage: object): Area {
  const area = areas.get(storage);
  if (!area) throw new TypeError('Illegal invocation');
  return area;
}

function store(area: Area, key: string, value: string | undefined): void {
  const sizeWith = (text: string | undefined) => (text === undefined ? 0 : key.length + text.length);
  const size = area.size - sizeWith(area.items.get(key)) + sizeWith(value);
  if (size > QUOTA) throw domError('QuotaExceededError', `Setting the value of '${key}' exceeded the quota.`);
  if (value === undefined || !area.items.has(key)) area.keys = undefined;
  if (value === undefined) area.items.delete(key);
  else area.items.set(key, value);
  area.size = size;
}

/** @global window */
export class Storage {
  constructor() {
    throw illegalConstructor();
  }

  get length(): number {
    return areaOf(this).items.size;
  }

  key(index: number): string | null {
    const area = areaOf(this);
    return (area.keys ??= [...area.items.keys()])[index >>> 0] ?? null;
  }

  getItem(key: string): string | null {
    return areaOf(this).items.get(`${key}`) ?? null;
  }

  setItem(key: string, value: string): void {
    store(areaOf(this), `${key}`, `${value}`);
  }

  removeItem(key: string): void {
    store(areaOf(this), `${key}`, undefined);
  }

  clear(): void {
    Object.assign(areaOf(this), { items: new Map(), size: 0, keys: undefined });
  }
}
defineInterface(Storage);

function createStorage(): Storage {
  const area: Area = { items: new Map(), size: 0 };
  const read = (name: string | symbol) => (name in Storage.prototype ? undefined : area.items.get(name as string));
  const write = (name: string | symbol, value: string | undefined) => {
    if (typeof name === 'string') store(area, name, value);
    return true;
  };
  const storage = new Proxy(Object.create(Storage.prototype), {
    get: (target, name, self) => read(name) ?? Reflect.get(target, name, self),
    has: (target, name) => name in target || read(name) !== undefined,
    set: (_, name, value) => write(name, `${value}`),
    deleteProperty: (_, name) => write(name, undefined),
    ownKeys: () => [...area.items.keys()],
    getOwnPropertyDescriptor: (_, name) =>
      read(name) === undefined
        ? undefined
        : { value: read(name), writable: true, enumerable: true, configurable: true },
  });
  areas.set(storage, area);
  return storage;
}

/** @global window enumerable */
export const localStorage = createStorage();
/** @global window enumerable */
export const sessionStorage = createStorage();

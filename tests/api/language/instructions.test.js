// A function gives the same whether src/engine/fast runs it, or the engine's interpreter takes over at any point.
const assert = require('node:assert');
const { inspect } = require('node:util');

/** No short way knows a literal's `__proto__`, so the rest of the function is the engine's. */
const HAND_OVER = '({ __proto__: null });';

const shared = Symbol.for('shared');
const own = Symbol('own');
const operands = () => [
  ...[0, -0, 1, -1, 7, 33, 2 ** 31 - 1, -(2 ** 31), 2 ** 32, 0.5, Number.NaN, 3n],
  ...['', '0', 'a', 'length', 'NaN', 'a'.repeat(600) + 'b'.repeat(600), true, false, null, undefined, shared, own],
  { a: 1, [shared]: 2, [own]: 3, valueOf: () => 7 },
  Object.freeze({ a: 1 }),
  Object.create(Object.freeze({ a: 1 })),
  Object.create({
    get a() {
      return this.seen;
    },
    set a(value) {
      this.seen = [value];
    },
  }),
  Object.create(new Proxy({}, { get: (_, key) => (key === 'a' ? key : undefined), set: () => false })),
  [1, 2],
  new Uint8Array(2),
  function named() {},
];

const OPERATORS = '+ - * / % ** << >> >>> & | ^ < <= > >= == != === !== && || ?? in instanceof'.split(' ');
/** `@` marks where else the engine may take over. */
const OF_TWO = [
  ...OPERATORS.map((operator) => `return a ${operator} b`),
  ...['<', '===', '!==', '=='].map((operator) => `if (a ${operator} b) return 1; return !(a ${operator} b) ? 2 : 3`),
  'var sum = a; sum += b; return sum',
  'return a[b]',
  'a[b] = 5; return a',
  'a[b]++; a[b] += 1; return a',
  'a.a = b; a.fresh = b; return a',
  'return [delete a[b], a]',
  'const { a: first = b, ...rest } = a; return [first, rest]',
  'const get = () => a; @ a = b; return [get(), arguments[0], arguments.length]',
];
const OF_ONE = [
  ...['-', '+', '~', '!', 'typeof ', '++', '--'].map((operator) => `return ${operator}a`),
  'return [a++, a--, a]',
  'var n = a; n++; n--; n--; return n',
  'return [a == null, a != null, a === undefined, typeof a === "function", typeof a === "undefined", a?.a]',
  'return [a.a, a.length, a.NaN, a.toString === Object.prototype.toString]',
  'return [typeof a === "object", typeof a !== "string", typeof a === "0", a === "a", a !== "length", a === "0"]',
  'if (a.a) return 1; return a.length ? 2 : 3',
  'a.length = 1; return a',
  'return [a(), new a()]',
  'return (function () { return typeof this; }).call(a)',
  'return [0, ...a, ...[a]]',
  'const seen = []; for (const key in a) { @ seen.push(key); } return seen',
  'const gets = []; for (let item of a) { gets.push(() => item); @ if (gets.length > 1) break; } return gets.map((get) => get())',
  'const log = []; try { log.push(a.a); @ return log; } catch { log.push("caught"); } finally { log.push("last"); } return log',
  'if (a) return early; const early = 1; if (a === 0) early = 2; return missing',
  `class Base { #held = a; static holds(it) { return #held in it; } read(it) { return it.#held; } #own() { return 1; } call(it) { return it.#own(); } }
   class Derived extends Base { read(it) { return [super.read(it), this.call(it)]; } }
   @ const made = new Derived(); return a ? [made.read(made), Base.holds(a)] : made.read(a)`,
  'function* steps(first) { @ try { yield first; yield arguments[1]; } finally { a = [a]; } } const [one] = steps(a, {}); return [one, a, ...steps(1, a)]',
];

function outcomeOf(run, first, second) {
  const all = operands();
  try {
    return run(all[first], all[second]);
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

const count = operands().length;
const isObject = (value) => Object(value) === value;
function compare(body) {
  for (const mode of /\] =|\.\w+ =|delete|this|arguments/.test(body) ? ['', '"use strict";'] : ['']) {
    const bodies = [body.replace('@', ''), HAND_OVER + body.replace('@', '')];
    if (body.includes('@')) bodies.push(body.replace('@', HAND_OVER));
    const [short, ...others] = bodies.map((text) => new Function('a', 'b', mode + text));
    for (let pair = 0; pair < count * (OF_TWO.includes(body) ? count : 1); pair++) {
      const places = [pair % count, Math.floor(pair / count)];
      const expected = outcomeOf(short, ...places);
      for (const other of others) {
        const actual = outcomeOf(other, ...places);
        const isSame = isObject(actual) ? inspect(actual) === inspect(expected) : Object.is(actual, expected);
        if (!isSame) assert.fail(`${mode}${body} at ${places}: ${inspect(expected)}, and ${inspect(actual)}`);
      }
    }
  }
}
// Each has a task of its own, since all of them in one would look endless on a slow build.
for (const body of [...OF_TWO, ...OF_ONE]) setImmediate(compare, body);

// Instances that share a shape do not share what is done to one of them.
function Point() {
  for (const name of 'abcdefghijklmnopqrstuvwxyz') this[name] = name;
}
const points = Array.from({ length: 6 }, () => new Point());
delete points[2].c;
Object.freeze(points[3]);
Object.setPrototypeOf(points[4], null);
Object.defineProperty(Point.prototype, 'z', { set() {} });
assert.deepEqual(
  [...points, new Point()].map((point) =>
    [Object.keys(point).length, Object.isFrozen(point), point instanceof Point].join(),
  ),
  [
    '26,false,true',
    '26,false,true',
    '25,false,true',
    '26,true,true',
    '26,false,false',
    '26,false,true',
    '25,false,true',
  ],
);

// Nor do closures, which start from one shape.
const closures = Array.from({ length: 4 }, (_, index) => (index % 2 ? (_a, _b) => {} : function named() {}));
delete closures[1].length;
assert.deepEqual(
  closures.map((closure) => `${closure.name} ${Object.hasOwn(closure, 'length') && closure.length}`),
  ['named 0', ' false', 'named 0', ' 2'],
);

// An element is added at an array's end only if its length can follow.
const intoArray = (array) =>
  Array.of.call(
    function () {
      return array;
    },
    'a',
    'b',
  );
assert.deepEqual(intoArray([]), ['a', 'b']);
assert.deepEqual(intoArray(new Array(5)), ['a', 'b']);
for (const closed of [Object.preventExtensions([]), Object.defineProperty([], 'length', { writable: false })]) {
  assert.throws(() => intoArray(closed), TypeError);
  assert.deepEqual(Reflect.ownKeys(closed), ['length']);
}

// Only ASCII's letters change by the short way, and not in the string that was given.
const mixed = '@AZ[`az{';
assert.deepEqual([mixed.toLowerCase(), mixed.toUpperCase(), mixed], ['@az[`az{', '@AZ[`AZ{', '@A' + 'Z[`az{']);
assert.deepEqual(
  ['aÉ'.toLowerCase(), 'aß'.toUpperCase(), 'AΣ'.toLowerCase(), ''.toUpperCase()],
  ['aé', 'ASS', 'aς', ''],
);

/**
 * Validates a function and turns it into script, in one pass.
 * https://webassembly.github.io/spec/core/appendix/algorithm.html
 *
 * Operands stay expressions for as long as they can. Before any statement, those that wait are stored in their slots
 * (`s0`, `s1`, …) from the bottom up, which keeps the order of effects.
 */
import type { Decoded, Signature } from './decode';
import { lacking } from './errors';
import { FIRST_OPERATOR, OPERATORS, type Operator, SATURATING } from './operators';
import { isReference, type Reader, TYPE_NAMES, type ValueType } from './reader';

interface Block {
  kind: 'function' | 'block' | 'loop' | 'if' | 'else';
  params: string;
  results: string;
  /** Of the operand stack. */
  height: number;
  isUnreachable: boolean;
}

/** What the stack yields in code that cannot be reached. */
const ANY = '?';
const [MOST_LOCALS, LONGEST_EXPRESSION] = [50000, 400];
const ZEROS: Record<string, string> = {
  i: '0',
  I: '0n',
  f: '0',
  F: '0',
  v: 'new Uint8Array(16)',
  r: 'null',
  e: 'null',
};
const NO_VALUES = { params: '', results: '' };

const [FIRST_LOAD, FIRST_STORE, LAST_STORE] = [0x28, 0x36, 0x3e];

/** By opcode, from FIRST_LOAD on: the value's type, and the name of DataView's methods for it. */
const ACCESSES = (
  'iInt32 IBigInt64 fFloat32 FFloat64 iInt8 iUint8 iInt16 iUint16 IInt8 IUint8 IInt16 IUint16 IInt32 IUint32 ' +
  'iInt32 IBigInt64 fFloat32 FFloat64 iInt8 iInt16 IInt8 IInt16 IInt32'
)
  .split(' ')
  .map((word) => ({ type: word[0], method: word.slice(1), size: Number(word.replace(/\D+/, '')) / 8 }));

/** By the number after SIMD's prefix, from 0 on and from 84 on. */
const VECTOR_ACCESS_SIZES = [16, 8, 8, 8, 8, 8, 8, 1, 2, 4, 8, 16];
const LANE_ACCESS_SIZES = [1, 2, 4, 8, 1, 2, 4, 8, 4, 8];
/** For a load that widens its lanes, the instruction that does so. */
const WIDENINGS = [0, 135, 137, 167, 169, 199, 201];

const FEATURES: [feature: string, opcodes: number[]][] = [
  ['exceptions', [0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f]],
  ['tail calls', [0x12, 0x13, 0x15]],
  ['typed references', [0x14, 0xd3, 0xd4, 0xd5, 0xd6]],
  ['garbage collection', [0xfb]],
  ['shared memory', [0xfe]],
];

const literal = (value: number) => (value > 0 || Object.is(value, 0) ? `${value}` : `(-${-value})`);
const condition = (expression: string) => (expression[0] === '+' ? expression.slice(1) : expression);

class Translator {
  readonly #reader: Reader;
  readonly #module: Decoded;
  readonly #locals: string[];
  readonly #types: string[] = [];
  /** An empty one is in its slot. */
  readonly #expressions: string[] = [];
  readonly #blocks: Block[] = [];
  #block: Block;
  #slotCount = 0;
  #poppedType = ANY;
  readonly #statements: string[] = [];
  /** Declarations of what the function uses of its instance. */
  readonly #uses = new Set<string>();

  constructor(
    reader: Reader,
    module: Decoded,
    readonly signature: Signature,
  ) {
    this.#reader = reader;
    this.#module = module;
    this.#locals = [...signature.params];
    this.#block = { kind: 'function', params: '', results: signature.results, height: 0, isUnreachable: false };
    this.#blocks.push(this.#block);
  }

  run(index: number): string {
    const reader = this.#reader;
    reader.list(() => {
      const count = reader.unsigned();
      if (this.#locals.length + count > MOST_LOCALS) reader.fail('local count too large');
      this.#locals.push(...reader.type().repeat(count));
    });
    while (this.#blocks.length > 0) this.#instruction(reader.byte());
    if (reader.at < reader.end) reader.fail('operators remaining after end of function');
    const { length } = this.signature.params;
    const names = this.#locals.map((type, at) => (at < length ? `l${at}` : `l${at} = ${ZEROS[type]}`));
    const variables = ['t', ...names.splice(length), ...Array.from({ length: this.#slotCount }, (_, at) => `s${at}`)];
    const body = this.#statements.join('\n');
    return `${[...this.#uses].join('')} return function wasm$${index}(${names}) { var ${variables};\n${body} }`;
  }

  #push(type: string, expression = ''): void {
    if (this.#types.push(type) > this.#slotCount) this.#slotCount++;
    this.#expressions.push(expression);
    if (expression.length > LONGEST_EXPRESSION) this.#settle();
  }

  #pushSlots(types: string): void {
    for (let i = 0; i < types.length; i++) this.#push(types[i]);
  }

  #pop(wanted = ANY): string {
    const types = this.#types;
    if (types.length === this.#block.height) {
      this.#poppedType = ANY;
      return this.#block.isUnreachable ? 't' : this.#reader.fail('not enough arguments on the stack');
    }
    const type = (this.#poppedType = types.pop() as string);
    if (type !== wanted && type !== ANY && wanted !== ANY)
      this.#reader.fail(`expected type ${TYPE_NAMES[wanted as ValueType]}, found ${TYPE_NAMES[type as ValueType]}`);
    return this.#expressions.pop() || `s${types.length}`;
  }

  #popAll(types: string): string[] {
    const operands = [];
    for (let i = types.length - 1; i >= 0; i--) operands.push(this.#pop(types[i]));
    return operands.reverse();
  }

  #settle(): void {
    const expressions = this.#expressions;
    for (let at = this.#block.height; at < expressions.length; at++) {
      if (expressions[at]) this.#statements.push(`s${at} = ${expressions[at]};`);
      expressions[at] = '';
    }
  }

  #emit(statement: string): void {
    if (this.#types.length > this.#block.height) this.#settle();
    this.#statements.push(statement);
  }

  /** For an expression that has effects. */
  #emitResults(results: string, expression: string): void {
    const height = this.#types.length;
    if (results.length > 1) {
      this.#emit(`t = ${expression};${[...results].map((_, at) => `s${height + at} = t[${at}];`).join('')}`);
    } else this.#emit(results ? `s${height} = ${expression};` : `${expression};`);
    this.#pushSlots(results);
  }

  /** Reads an index, and returns the name of what it stands for. */
  #use(kind: 'table' | 'memory' | 'global', index = this.#reader.unsigned()): string {
    const name = kind + this.#reader.index(this.#module[kind], kind, index);
    this.#uses.add(`const ${name} = store.${kind}[${index}];`);
    return name;
  }

  #useTable(): [name: string, type: string] {
    const index = this.#reader.unsigned();
    return [this.#use('table', index), this.#module.table[index].type];
  }

  #readBlockType(): Pick<Signature, 'params' | 'results'> {
    const reader = this.#reader;
    const first = reader.byte();
    if (first === 0x40) return NO_VALUES;
    reader.at--;
    if (first > 0x40 && first < 0x80) return { params: '', results: reader.type() };
    return this.#module.types[reader.index(this.#module.types, 'type', reader.signed() >>> 0)];
  }

  #open(kind: 'block' | 'loop' | 'if'): void {
    const { params, results } = this.#readBlockType();
    const head = kind === 'if' ? `if (${condition(this.#pop('i'))})` : kind === 'loop' ? 'for (;;)' : '';
    this.#emit(`b${this.#blocks.length}: ${head} {`);
    this.#popAll(params);
    this.#block = { kind, params, results, height: this.#types.length, isUnreachable: false };
    this.#blocks.push(this.#block);
    this.#pushSlots(params);
  }

  /** Leaves the block's results in their slots, and takes them off the stack. */
  #finishArm(): string[] {
    this.#settle();
    const results = this.#popAll(this.#block.results);
    if (this.#types.length > this.#block.height)
      this.#reader.fail('too many values on the stack at the end of a block');
    return results;
  }

  #else(): void {
    const block = this.#block;
    if (block.kind !== 'if') this.#reader.fail('else does not match an if');
    this.#finishArm();
    this.#emit('} else {');
    block.kind = 'else';
    block.isUnreachable = false;
    this.#pushSlots(block.params);
  }

  #end(): void {
    const { kind, params, results } = this.#block;
    if (kind === 'if' && params !== results) this.#reader.fail('an if that has results needs an else');
    const values = this.#finishArm();
    this.#emit(kind === 'function' ? this.#jump(0, values) : kind === 'loop' ? 'break; }' : '}');
    this.#blocks.pop();
    this.#block = this.#blocks[this.#blocks.length - 1];
    this.#pushSlots(results);
  }

  #readLabel(): number {
    return this.#blocks.length - 1 - this.#reader.index(this.#blocks, 'branch');
  }

  #typesOf(label: number): string {
    const { kind, params, results } = this.#blocks[label];
    return kind === 'loop' ? params : results;
  }

  #jump(label: number, values: string[]): string {
    if (label === 0) return values.length > 1 ? `return [${values}];` : `return ${values};`;
    const { kind, height } = this.#blocks[label];
    let moves = '';
    for (let at = 0; at < values.length; at++) moves += `s${height + at} = ${values[at]};`;
    this.#slotCount = Math.max(this.#slotCount, height + values.length);
    return `${moves}${kind === 'loop' ? 'continue' : 'break'} b${label};`;
  }

  #leave(statement: string): void {
    this.#emit(statement);
    this.#types.length = this.#expressions.length = this.#block.height;
    this.#block.isUnreachable = true;
  }

  #branch(label: number): void {
    this.#leave(this.#jump(label, this.#popAll(this.#typesOf(label))));
  }

  #branchIf(label: number): void {
    const test = condition(this.#pop('i'));
    this.#settle();
    const types = this.#typesOf(label);
    this.#emit(`if (${test}) { ${this.#jump(label, this.#popAll(types))} }`);
    this.#pushSlots(types);
  }

  #branchTable(): void {
    const labels = [...this.#reader.list(() => this.#readLabel()), this.#readLabel()];
    this.#emit(`t = ${this.#pop('i')} >>> 0;`);
    const jumps = new Map<number, string>();
    const { length } = this.#typesOf(labels[0]);
    const stack = this.#types.slice(this.#block.height);
    for (const label of new Set(labels)) {
      if (this.#typesOf(label).length !== length) this.#reader.fail('the targets of br_table differ in arity');
      jumps.set(label, this.#jump(label, this.#popAll(this.#typesOf(label))));
      this.#pushSlots(stack.slice(this.#types.length - this.#block.height).join(''));
    }
    // The engine's `switch` tries each case in turn, so this halves the runs of equal targets instead.
    const starts = [...labels.keys()].filter((at) => labels[at] !== labels[at - 1]);
    const choose = (from: number, to: number): string => {
      if (to - from === 1) return jumps.get(labels[starts[from]]) as string;
      const middle = (from + to) >> 1;
      return `if (t < ${starts[middle]}) { ${choose(from, middle)} } ${choose(middle, to)}`;
    };
    this.#leave(choose(0, starts.length));
  }

  #call(callee: string, { params, results }: Signature): void {
    this.#emitResults(results, `${callee}(${this.#popAll(params)})`);
  }

  #callIndirect(): void {
    const signature = this.#module.types[this.#reader.index(this.#module.types, 'type')];
    const [table, type] = this.#useTable();
    if (type !== 'r') this.#reader.fail('call_indirect needs a table of functions');
    const index = this.#pop('i');
    this.#settle();
    this.#call(`${table}.callee(${index}, '${signature.key}')`, signature);
  }

  #select(declared?: string): void {
    const test = condition(this.#pop('i'));
    this.#settle();
    const second = this.#pop(declared);
    const known = declared ?? this.#poppedType;
    const first = this.#pop(known);
    const type = known === ANY ? this.#poppedType : known;
    if (!declared && isReference(type)) this.#reader.fail('select of references needs a type');
    this.#push(type, `(${test} ? ${first} : ${second})`);
  }

  #variable(opcode: number): void {
    const index = this.#reader.unsigned();
    if (opcode >= 0x23) {
      const name = `${this.#use('global', index)}.value`;
      const { type, isMutable } = this.#module.global[index];
      if (opcode === 0x23) this.#push(type, name);
      else if (isMutable) this.#emit(`${name} = ${this.#pop(type)};`);
      else this.#reader.fail(`immutable global #${index} cannot be assigned`);
      return;
    }
    const type = this.#locals[index] ?? this.#reader.fail(`invalid local index: ${index}`);
    if (opcode !== 0x20) this.#emit(`l${index} = ${this.#pop(type)};`);
    if (opcode !== 0x21) this.#push(type, `l${index}`);
  }

  /** Returns the memory's name, and a function that takes the address off the stack. */
  #readPlace(size: number): [memory: string, popAddress: () => string] {
    const reader = this.#reader;
    const flags = reader.unsigned();
    const memory = this.#use('memory', flags & 64 ? reader.unsigned() : 0);
    if (2 ** (flags & ~64) > size || flags > 127) reader.fail('invalid alignment');
    const offset = reader.unsigned();
    return [memory, () => `(${this.#pop('i')} >>> 0)${offset ? ` + ${offset}` : ''}`];
  }

  #readLane(count: number): number {
    return this.#reader.index({ length: count }, 'lane', this.#reader.byte());
  }

  #accessVector(code: number, size: number): void {
    const [memory, popAddress] = this.#readPlace(size);
    const hasLane = code >= 84 && code <= 91;
    const isStore = code === 11 || (hasLane && code >= 88);
    const lane = hasLane ? this.#readLane(16 / size) : 0;
    const vector = hasLane || isStore ? this.#pop('v') : 'null';
    const access = `${memory}.${isStore ? 'store' : 'load'}Lane(${popAddress()}, ${vector}, ${size}, ${lane})`;
    if (isStore) this.#emit(`${access};`);
    else if (WIDENINGS[code]) this.#push('v', `vectors.run[${WIDENINGS[code]}](${access})`);
    else this.#push('v', code >= 7 && code <= 10 ? `vectors.repeat(${access}, ${size})` : access);
  }

  #vector(code: number): void {
    const reader = this.#reader;
    this.#uses.add('const vectors = loadVectors();');
    const size = code < 84 ? VECTOR_ACCESS_SIZES[code] : LANE_ACCESS_SIZES[code - 84];
    if (size) this.#accessVector(code, size);
    else if (code === 12) this.#push('v', `vectors.of(${reader.take(16).rest()})`);
    else if (code === 13) {
      const picks = Array.from({ length: 16 }, () => this.#readLane(32));
      this.#push('v', `vectors.shuffle(${this.#popAll('vv')}, ${picks})`);
    } else {
      if (code > 0xff) throw lacking('relaxed SIMD');
      const { VECTOR_OPERATORS }: typeof import('./vectors') = require('./vectors');
      const { params, result, lanes } = VECTOR_OPERATORS[code] ?? reader.fail(`invalid SIMD opcode ${code}`);
      this.#push(result, `vectors.run[${code}](${this.#popAll(params)}${lanes ? `, ${this.#readLane(lanes)}` : ''})`);
    }
  }

  #access(opcode: number): void {
    const { type, method, size } = ACCESSES[opcode - FIRST_LOAD];
    const [memory, popAddress] = this.#readPlace(size);
    const value = opcode >= FIRST_STORE && this.#pop(type);
    const address = popAddress();
    const isNarrowed = type === 'I' && size < 8;
    if (value) {
      this.#emit(
        `${memory}.view.set${method}(${address}, ${isNarrowed ? `Number(asIntN(32, ${value}))` : value}, true);`,
      );
    } else this.#push(type, `${isNarrowed ? 'BigInt' : ''}(${memory}.view.get${method}(${address}, true))`);
  }

  #compute({ params, result, parts }: Operator): void {
    const last = this.#pop(params[0]);
    const first = params.length > 1 ? this.#pop(params[0]) + parts[1] : '';
    this.#push(result, parts[0] + first + last + parts[params.length]);
  }

  /** Calls a method of a memory or a table, with the operands before any other arguments. */
  #method(target: string, params: string, results = '', ...others: string[]): void {
    this.#emitResults(results, `${target}(${[...this.#popAll(params), ...others]})`);
  }

  #readDataIndex(): number {
    return this.#reader.index({ length: this.#module.dataCount ?? 0 }, 'data segment');
  }

  #prefixed(code: number): unknown {
    const reader = this.#reader;
    const { elements } = this.#module;
    if (code < SATURATING.length) return this.#compute(SATURATING[code]);
    switch (code) {
      case 8: {
        const segment = `store.data[${this.#readDataIndex()}]`;
        return this.#method(`${this.#use('memory')}.copy`, 'iii', '', segment);
      }
      case 9:
        return this.#emit(`store.dropData(${this.#readDataIndex()});`);
      case 10:
        return this.#method(`${this.#use('memory')}.copy`, 'iii', '', `${this.#use('memory')}.bytes`);
      case 11:
        return this.#method(`${this.#use('memory')}.fill`, 'iii');
      case 12: {
        const index = reader.index(elements, 'element segment');
        const [table, type] = this.#useTable();
        if (type !== elements[index].type) reader.fail('elements do not fit their table');
        return this.#method(`${table}.copy`, 'iii', '', `store.elements[${index}]`);
      }
      case 13:
        return this.#emit(`store.elements[${reader.index(elements, 'element segment')}] = [];`);
      case 14: {
        const [[table, type], [source, sourceType]] = [this.#useTable(), this.#useTable()];
        if (type !== sourceType) reader.fail('the tables differ in type');
        return this.#method(`${table}.copy`, 'iii', '', `${source}.items`);
      }
    }
    if (code > 17) reader.fail(`invalid numeric opcode: 0xfc${code.toString(16)}`);
    const [table, type] = this.#useTable();
    if (code === 15) return this.#method(`${table}.grow`, `${type}i`, 'i');
    return code === 16 ? this.#push('i', `${table}.items.length`) : this.#method(`${table}.fill`, `i${type}i`);
  }

  #instruction(opcode: number): unknown {
    const reader = this.#reader;
    if (opcode >= 0x20 && opcode <= 0x24) return this.#variable(opcode);
    if (opcode === 0x41) {
      const value = reader.signed();
      return this.#push('i', value < 0 ? `(${value})` : `${value}`);
    }
    if (opcode >= FIRST_OPERATOR && opcode < FIRST_OPERATOR + OPERATORS.length)
      return this.#compute(OPERATORS[opcode - FIRST_OPERATOR]);
    if (opcode >= FIRST_LOAD && opcode <= LAST_STORE) return this.#access(opcode);
    switch (opcode) {
      case 0x0b:
        return this.#end();
      case 0x0c:
        return this.#branch(this.#readLabel());
      case 0x0d:
        return this.#branchIf(this.#readLabel());
      case 0x02:
        return this.#open('block');
      case 0x03:
        return this.#open('loop');
      case 0x04:
        return this.#open('if');
      case 0x05:
        return this.#else();
      case 0x10: {
        const index = reader.index(this.#module.function, 'function');
        return this.#call(`calls[${index}]`, this.#module.function[index]);
      }
      case 0x00:
        return this.#leave("trap('unreachable');");
      case 0x01:
        return undefined;
      case 0x0e:
        return this.#branchTable();
      case 0x0f:
        return this.#branch(0);
      case 0x11:
        return this.#callIndirect();
      case 0x1a:
        return this.#emit(`${this.#pop()};`);
      case 0x1b:
        return this.#select();
      case 0x1c:
        return reader.unsigned() === 1 ? this.#select(reader.type()) : reader.fail('select takes one type');
      case 0x25:
      case 0x26: {
        const [table, type] = this.#useTable();
        return opcode === 0x25 ? this.#method(`${table}.get`, 'i', type) : this.#method(`${table}.set`, `i${type}`);
      }
      case 0x3f:
        return this.#push('i', `${this.#use('memory')}.pages`);
      case 0x40:
        return this.#method(`${this.#use('memory')}.grow`, 'i', 'i');
      case 0x42:
        return this.#push('I', `(${reader.signed64()}n)`);
      case 0x43:
        return this.#push('f', literal(reader.float(4)));
      case 0x44:
        return this.#push('F', literal(reader.float(8)));
      case 0xd0:
        return this.#push(reader.referenceType(), 'null');
      case 0xd1: {
        const operand = this.#pop();
        if (this.#poppedType !== ANY && !isReference(this.#poppedType)) reader.fail('expected a reference');
        return this.#push('i', `+(${operand} === null)`);
      }
      case 0xd2: {
        const index = reader.unsigned();
        if (!this.#module.referenced.has(index)) reader.fail(`undeclared reference to function #${index}`);
        return this.#push('r', `store.function[${index}]`);
      }
      case 0xfd:
        return this.#vector(reader.unsigned());
      case 0xfc:
        return this.#prefixed(reader.unsigned());
    }
    const feature = FEATURES.find(([, opcodes]) => opcodes.includes(opcode));
    throw feature ? lacking(feature[0]) : reader.fail(`invalid opcode 0x${opcode.toString(16)}`);
  }
}

/** The body of a function that takes the helpers, `store` and `calls`, and returns the module's function. */
export function translate(body: Reader, module: Decoded, index: number): string {
  return new Translator(body, module, module.function[index]).run(index);
}

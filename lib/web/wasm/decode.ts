/** Reads and validates the sections of a module. https://webassembly.github.io/spec/core/binary/modules.html */
import { lacking } from './errors';
import { Reader, type ValueType } from './reader';
import { MOST_PAGES, type Store } from './store';
import { translate } from './translate';

export interface Signature {
  params: string;
  results: string;
  /** Equal for equal signatures. */
  key: string;
}

export interface Limits {
  initial: number;
  maximum: number | undefined;
}

export const KINDS = ['function', 'table', 'memory', 'global'] as const;
export type Kind = (typeof KINDS)[number];

type Constant = (store: Store) => unknown;

/** Where an active segment goes. */
type Target = { index: number; offset: Constant };

export class Decoded {
  types: Signature[] = [];
  /** What is imported comes first in each of these four. */
  function: Signature[] = [];
  table: (Limits & { type: ValueType })[] = [];
  memory: Limits[] = [];
  global: { type: ValueType; isMutable: boolean; initial?: Constant }[] = [];
  imports: { module: string; name: string; kind: Kind; index: number }[] = [];
  exports = new Map<string, { kind: Kind; index: number }>();
  start: number | undefined;
  elements: { type: ValueType; items: Constant[]; target?: Target; isPassive: boolean }[] = [];
  dataCount: number | undefined;
  data: { bytes: Uint8Array; target?: Target }[] = [];
  /** Each function of its own, as script. */
  code: string[] = [];
  /** The functions that code may take a reference to. */
  referenced = new Set<number>();
  custom: [name: string, bytes: Uint8Array][] = [];
}

const END = 0x0b;

/** The arithmetic that a constant expression may use, by opcode. */
const ARITHMETIC: Record<number, [ValueType, (left: never, right: never) => unknown] | undefined> = {
  106: ['i', (left: number, right: number) => (left + right) | 0],
  107: ['i', (left: number, right: number) => (left - right) | 0],
  108: ['i', Math.imul],
  124: ['I', (left: bigint, right: bigint) => BigInt.asIntN(64, left + right)],
  125: ['I', (left: bigint, right: bigint) => BigInt.asIntN(64, left - right)],
  126: ['I', (left: bigint, right: bigint) => BigInt.asIntN(64, left * right)],
};

const fixed = (type: ValueType, value: unknown): [ValueType, Constant] => [type, () => value];

function readFunctionReference(reader: Reader, module: Decoded): Constant {
  const index = reader.index(module.function, 'function');
  module.referenced.add(index);
  return (store) => store.function[index];
}

function readOperand(reader: Reader, module: Decoded, opcode: number): [ValueType, Constant] {
  if (opcode === 0x41) return fixed('i', reader.signed());
  if (opcode === 0x42) return fixed('I', reader.signed64());
  if (opcode === 0x43) return fixed('f', reader.float(4));
  if (opcode === 0x44) return fixed('F', reader.float(8));
  if (opcode === 0xfd && reader.unsigned() === 12) return fixed('v', reader.take(16).rest().slice());
  if (opcode === 0xd0) return fixed(reader.referenceType(), null);
  if (opcode === 0xd2) return ['r', readFunctionReference(reader, module)];
  if (opcode !== 0x23) reader.fail('constant expression required');
  const index = reader.index(module.global, 'global');
  if (module.global[index].isMutable) reader.fail('a constant expression cannot use a mutable global');
  return [module.global[index].type, (store) => store.global[index].value];
}

function readConstant(reader: Reader, module: Decoded, wanted: ValueType): Constant {
  const stack: [ValueType, Constant][] = [];
  const pop = (type: ValueType) => {
    const top = stack.pop();
    return top?.[0] === type ? top[1] : reader.fail('type error in constant expression');
  };
  for (let opcode = reader.byte(); opcode !== END; opcode = reader.byte()) {
    const [type, combine] = ARITHMETIC[opcode] ?? [];
    if (type && combine) {
      const [right, left] = [pop(type), pop(type)];
      stack.push([type, (store) => combine(left(store) as never, right(store) as never)]);
    } else stack.push(readOperand(reader, module, opcode));
  }
  return stack.length > 1 ? reader.fail('too many values in constant expression') : pop(wanted);
}

function readSignature(reader: Reader): Signature {
  const form = reader.byte();
  if ([0x4e, 0x4f, 0x50, 0x5e, 0x5f].includes(form)) throw lacking('garbage collection');
  if (form !== 0x60) reader.fail(`unknown type form: ${form}`);
  const params = reader.list(() => reader.type()).join('');
  const results = reader.list(() => reader.type()).join('');
  return { params, results, key: `${params}:${results}` };
}

function readLimits(reader: Reader, most: number): Limits {
  const flags = reader.byte();
  if (flags > 7) reader.fail('invalid limits flags');
  if (flags > 1) throw lacking(flags & 4 ? '64-bit addresses' : 'shared memory');
  const initial = reader.unsigned();
  const maximum = flags ? reader.unsigned() : undefined;
  if (initial > (maximum ?? most) || (maximum ?? 0) > most) reader.fail('invalid limits');
  return { initial, maximum };
}

function readGlobalType(reader: Reader) {
  const type = reader.type();
  const mutability = reader.byte();
  return mutability > 1 ? reader.fail('invalid mutability') : { type, isMutable: mutability === 1 };
}

/** Each adds an entry to the list of its kind. */
const DECLARE: Record<Kind, (reader: Reader, module: Decoded) => number> = {
  function: (reader, module) => module.function.push(module.types[reader.index(module.types, 'type')]),
  table: (reader, module) => module.table.push({ type: reader.referenceType(), ...readLimits(reader, 2 ** 32 - 1) }),
  memory: (reader, module) => module.memory.push(readLimits(reader, MOST_PAGES)),
  global: (reader, module) => module.global.push(readGlobalType(reader)),
};

function readKind(reader: Reader): Kind {
  const code = reader.byte();
  if (code === KINDS.length) throw lacking('exceptions');
  return KINDS[code] ?? reader.fail(`invalid kind ${code}`);
}

function readImport(reader: Reader, module: Decoded): void {
  const entry = { module: reader.name(), name: reader.name(), kind: readKind(reader) };
  module.imports.push({ ...entry, index: DECLARE[entry.kind](reader, module) - 1 });
}

function readGlobal(reader: Reader, module: Decoded): void {
  const declared = readGlobalType(reader);
  module.global.push({ ...declared, initial: readConstant(reader, module, declared.type) });
}

function readExport(reader: Reader, module: Decoded): void {
  const name = reader.name();
  const kind = readKind(reader);
  const index = reader.index(module[kind], kind);
  if (module.exports.has(name)) reader.fail(`duplicate export name '${name}'`);
  module.exports.set(name, { kind, index });
  if (kind === 'function') module.referenced.add(index);
}

function readTarget(reader: Reader, module: Decoded, kind: 'table' | 'memory', hasIndex: boolean): Target {
  const index = reader.index(module[kind], kind, hasIndex ? reader.unsigned() : 0);
  return { index, offset: readConstant(reader, module, 'i') };
}

function readElements(reader: Reader, module: Decoded): void {
  const flags = reader.unsigned();
  if (flags > 7) reader.fail('invalid flags of an element segment');
  const target = flags & 1 ? undefined : readTarget(reader, module, 'table', (flags & 2) !== 0);
  const hasExpressions = (flags & 4) !== 0;
  const type = flags & 3 && hasExpressions ? reader.referenceType() : 'r';
  if (flags & 3 && !hasExpressions && reader.byte() !== 0) reader.fail('invalid element kind');
  if (target && module.table[target.index].type !== type) reader.fail('elements do not fit their table');
  const items = reader.list(() =>
    hasExpressions ? readConstant(reader, module, type) : readFunctionReference(reader, module),
  );
  module.elements.push({ type, items, target, isPassive: (flags & 3) === 1 });
}

function readData(reader: Reader, module: Decoded): void {
  const flags = reader.unsigned();
  if (flags > 2) reader.fail('invalid flags of a data segment');
  const target = flags === 1 ? undefined : readTarget(reader, module, 'memory', flags === 2);
  module.data.push({ target, bytes: reader.take().rest() });
}

type Section = (reader: Reader, module: Decoded) => void;

const each =
  (read: Section): Section =>
  (reader, module) =>
    reader.list(() => read(reader, module));

const countImportedFunctions = (module: Decoded) => module.imports.filter(({ kind }) => kind === 'function').length;

function readStart(reader: Reader, module: Decoded): void {
  module.start = reader.index(module.function, 'function');
  if (module.function[module.start].key !== ':') reader.fail('invalid start function');
}

function readCode(reader: Reader, module: Decoded): void {
  let next = countImportedFunctions(module);
  module.code = reader.list(() => translate(reader.take(), module, reader.index(module.function, 'function', next++)));
}

function readDataCount(reader: Reader, module: Decoded): void {
  module.dataCount = reader.unsigned();
}

const TAG_SECTION = 13;

/** By id, in the order in which they must come. */
const SECTIONS: [id: number, read: Section][] = [
  [1, each((reader, module) => module.types.push(readSignature(reader)))],
  [2, each(readImport)],
  [3, each(DECLARE.function)],
  [4, each(DECLARE.table)],
  [5, each(DECLARE.memory)],
  [6, each(readGlobal)],
  [7, each(readExport)],
  [8, readStart],
  [9, each(readElements)],
  [12, readDataCount],
  [10, readCode],
  [11, each(readData)],
];

/** The result keeps views of `bytes`. */
export function decode(bytes: Uint8Array): Decoded {
  const reader: Reader = new Reader(bytes);
  const module = new Decoded();
  if (reader.take(4).rest().join() !== '0,97,115,109') reader.fail('expected magic word 00 61 73 6d');
  if (reader.take(4).rest().join() !== '1,0,0,0') reader.fail('expected version 01 00 00 00');
  for (let last = -1; reader.at < reader.end; ) {
    const id = reader.byte();
    const section = reader.take();
    if (id === TAG_SECTION) throw lacking('exceptions');
    if (id === 0) module.custom.push([section.name(), section.rest()]);
    else {
      const place = SECTIONS.findIndex(([known]) => known === id);
      if (place <= last) reader.fail(`unexpected section ${id}`);
      last = place;
      SECTIONS[place][1](section, module);
    }
    if (section.at < section.end) section.fail('section is longer than its contents');
  }
  if (countImportedFunctions(module) + module.code.length !== module.function.length)
    reader.fail('function and code sections have different lengths');
  if (module.data.length !== (module.dataCount ?? module.data.length)) reader.fail('wrong count of data segments');
  return module;
}

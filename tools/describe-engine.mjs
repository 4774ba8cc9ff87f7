// Reads QuickJS's private types and prototypes from the debug information of its object file, and writes them as C.
import { execFileSync } from 'node:child_process';

/**
 * An entry of DWARF. Attributes lose their `DW_AT_`, and those that refer to an entry hold its offset.
 * @typedef {{ tag: string, children: Entry[], at: Record<string, string> }} Entry
 */

/**
 * The entries at file scope, by offset.
 * @param {string} readelf
 * @param {string} object
 */
function readEntries(readelf, object) {
  const dump = execFileSync(readelf, ['--debug-dump=info', '--dwarf-depth=3', object], { maxBuffer: 1 << 28 });
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  /** @type {Entry[]} */
  const open = [];
  const line = /^ <(\d)><(\w+)>: .*\(DW_TAG_(\w+)\)$|^ +<\w+> +DW_AT_(\w+) *: (?:\(.*\): |<0x)?(.*?)>?$/gm;
  for (const [, depth, offset, tag, attribute, value] of dump.toString().matchAll(line)) {
    if (attribute) {
      open[open.length - 1].at[attribute] = value;
      continue;
    }
    const entry = { tag, children: [], at: {} };
    open.length = Number(depth);
    open.at(-1)?.children.push(entry);
    open.push(entry);
    if (depth === '1') entries.set(offset, entry);
  }
  return entries;
}

export class Engine {
  /** @type {Map<Entry, string>} */
  #tags = new Map();
  /** @type {Set<Entry>} */
  #defined = new Set();
  /** @type {string[]} */
  #definitions = [];
  #entries;
  #publicHeader;

  /**
   * @param {string} readelf
   * @param {string} object
   * @param {string} publicHeader The text of quickjs.h, whose types are not written again.
   */
  constructor(readelf, object, publicHeader) {
    this.#entries = readEntries(readelf, object);
    this.#publicHeader = publicHeader;
    for (const entry of this.#entries.values()) {
      const named = entry.tag === 'typedef' ? this.#entries.get(entry.at.type) : entry;
      if (named && /^(structure|union)_type$/.test(named.tag) && entry.at.name) {
        this.#tags.set(named, named.at.name ?? entry.at.name);
      }
    }
  }

  /**
   * The declaration of `name` with the type at `offset`.
   * @param {string | undefined} offset
   * @param {string} name
   * @returns {string}
   */
  #declare(offset, name, isBehindPointer = false) {
    const type = offset && this.#entries.get(offset);
    if (!type) return `void ${name}`;
    const inner = name.startsWith('*') ? `(${name})` : name;
    switch (type.tag) {
      case 'base_type':
        return `${type.at.name} ${name}`;
      case 'enumeration_type':
      case 'typedef':
        return this.#declare(type.at.type, name, isBehindPointer);
      case 'const_type':
        return `const ${this.#declare(type.at.type, name, isBehindPointer).replace(/^const /, '')}`;
      case 'pointer_type':
        return this.#entries.get(type.at.type)?.at.name === '__va_list_tag'
          ? `va_list ${name}`
          : this.#declare(type.at.type, `*${name}`, true);
      case 'array_type': {
        const { count, upper_bound: last } = type.children[0].at;
        return this.#declare(type.at.type, `${inner}[${last ? Number(last) + 1 : (count ?? '')}]`);
      }
      case 'subroutine_type':
        return this.#declareFunction(type, inner);
    }
    const keyword = type.tag === 'union_type' ? 'union' : 'struct';
    if (!this.#tags.has(type)) return `${keyword} ${this.#body(type)} ${name}`;
    if (!isBehindPointer) this.#define(type);
    const tag = this.#tags.get(type);
    return this.#isPublic(tag) ? `${tag} ${name}` : `${keyword} ${tag} ${name}`;
  }

  /**
   * @param {Entry} entry
   * @param {string} name
   */
  #declareFunction({ children, at }, name) {
    const parameters = children.filter(({ tag }) => tag === 'formal_parameter');
    return this.#declare(at.type, `${name}(${parameters.map((each) => this.#declare(each.at.type, '')).join(', ')})`);
  }

  /** @param {Entry} type */
  #body({ children }) {
    const members = children.map(
      ({ at }) => `${this.#declare(at.type, at.name ?? '')}${at.bit_size ? ` : ${at.bit_size}` : ''};`,
    );
    return `{\n${members.join('\n')}\n}`;
  }

  /** @param {string} name */
  #isPublic(name) {
    return name.startsWith('pthread_') || this.#publicHeader.includes(`} ${name};`);
  }

  /** @param {Entry} type */
  #define(type) {
    const name = this.#tags.get(type);
    if (this.#defined.has(type) || this.#isPublic(name)) return;
    this.#defined.add(type);
    const keyword = type.tag === 'union_type' ? 'union' : 'struct';
    const definition = `typedef ${keyword} ${name} ${this.#body(type)} ${name};`;
    this.#definitions.push(definition, `_Static_assert(sizeof(${name}) == ${type.at.byte_size}, "${name}");`);
  }

  /** Every structure and enumerator that quickjs.c defines. */
  types() {
    const file = [...this.#tags].find(([, name]) => name === 'JSContext')?.[0].at.decl_file;
    for (const entry of this.#entries.values()) {
      if (entry.at.decl_file !== file) continue;
      if (this.#tags.has(entry)) this.#define(entry);
      if (entry.tag !== 'enumeration_type') continue;
      this.#definitions.push(
        `enum {\n${entry.children.map(({ at }) => `${at.name} = ${at.const_value},`).join('\n')}\n};`,
      );
    }
    return this.#definitions.join('\n');
  }

  /** @param {string} name */
  #find(name) {
    const found = [...this.#entries.values()].find(({ tag, at }) => at.name === name && /^(subp|var)/.test(tag));
    if (!found) throw new Error(`this build of QuickJS has no ${name}`);
    return found;
  }

  /**
   * Declares a function or a variable of the engine's under another name.
   * @param {string} name
   * @param {string} alias
   */
  declaration(name, alias) {
    const entry = this.#find(name);
    return `extern ${entry.tag === 'variable' ? this.#declare(entry.at.type, alias) : this.#declareFunction(entry, alias)};`;
  }

  /** @param {string} name */
  isEverInlined(name) {
    return 'inline' in this.#find(name).at;
  }
}

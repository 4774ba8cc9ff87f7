/**
 * Adds calls to the probes of src/trace/frames.c, by insertion alone and with no new line.
 *
 * A frame is a token in a local variable. The engine counts references, so the token's finalizer tells when the
 * function has ended, however it ended, and no `try` has to be put around its body. Variables are read through a small
 * closure that only the token holds. Once the recorder has had enough steps, tokens are `false` and probes are skipped.
 */
import { type AnyNode, type CatchClause, type Function as FunctionNode, parse, type TryStatement } from 'acorn';
import type { Insertion, SourceKind } from '../loader/compile';
import type { Places } from './places';
import { children, Scope } from './scopes';

/** A global lexical variable, which `globalThis` does not list. */
const PROBES = '$rondo';
const RETURNED = `${PROBES}_value`;
const ERROR = `${PROBES}_error`;
const MOST_VARIABLES = 40;

interface Frame {
  token: string;
  /** What the function uses from outside itself. */
  captured: Set<string>;
  usesThis: boolean;
  hasResult: boolean;
  /** A function whose text the page does not have gets no probes, though those inside it may. */
  isShown: boolean;
}

function newFrame(): Frame {
  return { token: `${PROBES}_frame`, captured: new Set(), usesThis: false, hasResult: false, isShown: true };
}

/** The name that a reader of the source would give to the function or class that is `parent`'s value. */
function nameFrom(parent: AnyNode): string {
  switch (parent.type) {
    case 'Identifier':
      return parent.name;
    case 'PrivateIdentifier':
      return `#${parent.name}`;
    case 'VariableDeclarator':
      return nameFrom(parent.id);
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return nameFrom(parent.left);
    case 'MemberExpression':
      return parent.computed ? '' : nameFrom(parent.property);
    case 'Property':
    case 'MethodDefinition':
    case 'PropertyDefinition':
      return parent.computed ? '' : nameFrom(parent.key);
    default:
      return '';
  }
}

/** Where the part of a statement ends that runs before any statement inside it. 0 if it is not a step at all. */
function headEnd(node: AnyNode): number {
  switch (node.type) {
    case 'IfStatement':
      return node.consequent.start;
    case 'ForStatement':
    case 'ForInStatement':
    case 'ForOfStatement':
    case 'WhileStatement':
    case 'WithStatement':
    case 'ClassDeclaration':
      return node.body.start;
    case 'SwitchStatement':
      return node.discriminant.end + 1;
    case 'LabeledStatement':
      return headEnd(node.body);
    case 'ExportNamedDeclaration':
    case 'ExportDefaultDeclaration':
      return node.declaration ? headEnd(node.declaration) : 0;
    case 'BlockStatement':
    case 'DoWhileStatement':
    case 'EmptyStatement':
    case 'ExportAllDeclaration':
    case 'FunctionDeclaration':
    case 'ImportDeclaration':
    case 'TryStatement':
      return 0;
    default:
      return node.end;
  }
}

function isDirective(node: AnyNode): boolean {
  return node.type === 'ExpressionStatement' && node.directive !== undefined;
}

class Instrumenter {
  readonly insertions: Insertion[] = [];
  #frame = newFrame();
  #scope = new Scope(undefined, this.#frame);

  /** The shown file that the running function is in. */
  #file = 0;

  constructor(readonly places: Places) {}

  program(statements: AnyNode[], kind: SourceKind, serial: number): void {
    if (statements.every(isDirective)) return;
    this.#file = this.places.at(statements[statements.length - 1].start)?.file ?? this.places.fallback ?? 0;
    // Classic scripts share one scope, and may run twice, so they get no variable there.
    const isScript = (this.#frame.hasResult = kind === 'script');
    const token = (this.#frame.token = isScript ? `${PROBES}.script${serial}` : this.#frame.token);
    const prologue = this.#body(statements);
    // A classic script's `var` is a property of the global object, and might be an accessor.
    const lexical = new Scope(undefined, this.#frame);
    lexical.declareLexical(statements);
    const read = (name: string) => (isScript && !lexical.variables.has(name) ? `${PROBES}.global("${name}")` : name);
    const variables = this.#reader(this.#scope, this.#scope.shown(), [], read);
    const enter = `${token}=${PROBES}.on&&${PROBES}.enter(${this.#file},0,0,0,"",${variables})`;
    prologue[1] = isScript ? this.#statement(enter) : `;var ${RETURNED},${enter};`;
    this.#insert(statements[statements.length - 1].end, this.#statement(`${token}=${this.#probe('exit', 0, 0)})`));
  }

  /** A script's result is that of its last statement that has one, and a declaration has none. */
  #statement(expression: string): string {
    return this.#frame.hasResult ? `;{let ${RETURNED}=${expression}}` : `;${expression};`;
  }

  #insert(offset: number, text: string): Insertion {
    const insertion: Insertion = [offset, text];
    if (this.#frame.isShown) this.insertions.push(insertion);
    return insertion;
  }

  #range(start: number, end: number): string {
    const from = end === 0 ? undefined : this.#offset(start);
    const to = from === undefined ? undefined : this.#offset(end - 1);
    return from === undefined || to === undefined ? '0,0' : `${from},${Math.max(from, to) + 1}`;
  }

  /** Undefined for text that was not made from the running function's file. */
  #offset(generated: number): number | undefined {
    const place = this.places.at(generated);
    return place?.file === this.#file ? place.offset : undefined;
  }

  /**
   * The arguments that describe variables to a probe: their names, and a function from an index and the frame's
   * position to a value. It avoids reading one that is not set yet, since an error costs as much as the stack is deep.
   */
  #reader(scope: Scope, own: string[], captured: string[] = [], read = (name: string) => name): string {
    const names = [...own, ...captured].slice(0, MOST_VARIABLES);
    const labels = names.map((name, index) => (index < own.length ? name : `^${name}`)).join(' ');
    const cases = names.map((name, index) => {
      const end = scope.ends.get(name);
      const guard = end ? `${PROBES}_at<${(this.#offset(end - 1) ?? -1) + 1}?${PROBES}:` : '';
      return `${PROBES}_index===${index}?${guard}${read(name)}:`;
    });
    return `"${labels}",${names.length},${names.length > 0 ? `(${PROBES}_index,${PROBES}_at)=>${cases.join('')}0` : 0}`;
  }

  /** A call that lacks its closing parenthesis. */
  #probe(name: string, start: number, end: number): string {
    return ` ${PROBES}.${name}(${this.#frame.token},${this.#range(start, end)}`;
  }

  /** A whole call, which is skipped once probes are off. */
  #call(name: string, { start, end }: { start: number; end: number }, argument?: string): string {
    return `${this.#frame.token}&&${this.#probe(name, start, end)}${argument ? `,${argument}` : ''})`;
  }

  /** Passes the value of `operand`, if there is one, through a probe. */
  #through(name: string, site: AnyNode, operand: AnyNode | null | undefined): void {
    const call = this.#probe(name, site.start, site.end);
    if (!operand) {
      this.#insert(site.end, `${call})`);
      return;
    }
    this.#insert(operand.start, `${call},(`);
    this.#visit(operand, site);
    this.#insert(operand.end, '))');
  }

  /** The same for a returned value, but with no call once probes are off. The comma keeps a function from being named. */
  #returned(site: AnyNode, operand: AnyNode): void {
    this.#insert(operand.start, `(${RETURNED}=(0,`);
    this.#visit(operand, site);
    const call = `${this.#probe('exit', site.start, site.end)},${RETURNED})`;
    this.#insert(operand.end, `),${this.#frame.token}&&${call},${RETURNED})`);
  }

  /** The top level of a file or a function. Returns the place of its prologue, for the caller to fill. */
  #body(statements: AnyNode[]): Insertion {
    this.#scope.declareLexical(statements);
    for (const statement of statements) this.#scope.declareHoisted(statement);
    const rest = statements.filter((statement) => !isDirective(statement));
    const prologue = this.#insert(rest[0]?.start ?? statements[statements.length - 1].end, '');
    this.#statements(rest);
    return prologue;
  }

  #statements(statements: AnyNode[]): void {
    let wasPlaced = true;
    for (const statement of statements) {
      const { start } = statement;
      const end = headEnd(statement);
      const isPlaced = end > 0 && this.#offset(start) !== undefined;
      // One probe says that the frame has left the text that is shown.
      if (end > 0 && (isPlaced || wasPlaced)) {
        wasPlaced = isPlaced;
        this.#insert(start, this.#statement(this.#call('at', { start, end }, `${this.#scope.depth}`)));
      }
      this.#visit(statement, statement);
    }
  }

  #within(scope: Scope, visit: () => void): void {
    const outer = this.#scope;
    const frame = this.#frame;
    this.#scope = scope;
    this.#frame = scope.owner as Frame;
    visit();
    this.#scope = outer;
    this.#frame = frame;
  }

  #innerScope(statements: readonly (AnyNode | null | undefined)[]): Scope {
    const scope = new Scope(this.#scope, this.#frame);
    scope.declareLexical(statements);
    return scope;
  }

  /** Statements in braces. `head` has the variables of the loop or `catch` that they belong to. */
  #block(statements: AnyNode[], head?: Scope, scope = this.#innerScope(statements)): void {
    if (statements.length === 0) return;
    const names = [...new Set([...(head?.shown() ?? []), ...scope.shown()])];
    if (names.length > 0) {
      const { token } = this.#frame;
      scope.depth = this.#scope.depth + 1;
      const call = `${token}&&${PROBES}.block(${token},${scope.depth},${this.#reader(scope, names)})`;
      this.#insert(statements[0].start, this.#statement(call));
    }
    this.#within(scope, () => this.#statements(statements));
  }

  /** The body of an `if` or a loop, which gets braces to make room for its probe. */
  #branch(body: AnyNode | null | undefined, head?: Scope, last = ''): void {
    if (!body) return;
    if (body.type === 'FunctionDeclaration') {
      this.#visit(body, body);
      return;
    }
    this.#insert(body.start, '{');
    this.#block(body.type === 'BlockStatement' ? body.body : [body], head);
    this.#insert(body.end, `${last}}`);
  }

  #function(node: FunctionNode, name: string): void {
    const outerFile = this.#file;
    const place = this.places.at(node.start) ?? this.places.at(node.body.start);
    const file = (this.#file = place?.file ?? outerFile);
    const frame = { ...newFrame(), isShown: place !== undefined };
    const outside = new Scope(this.#scope, frame);
    if (node.type === 'FunctionExpression') outside.declarePattern(node.id, 'import');
    const scope = new Scope(outside, frame);
    for (const parameter of node.params) scope.declarePattern(parameter);
    const { body } = node;
    const enter = (end: number) => {
      const own = [...(frame.usesThis ? ['this'] : []), ...scope.shown()];
      const captured = [...frame.captured].filter((variable) => !scope.variables.has(variable));
      const site = `${file},${this.#range(node.start, end)},${(this.#offset(node.end - 1) ?? -1) + 1},"${name}"`;
      return `;var ${RETURNED},${frame.token}=${PROBES}.on&&${PROBES}.enter(${site},${this.#reader(scope, own, captured)});`;
    };
    this.#within(scope, () => {
      for (const parameter of node.params) this.#visit(parameter, parameter);
      if (body.type === 'BlockStatement') {
        const prologue = body.body.length > 0 ? this.#body(body.body) : this.#insert(body.end - 1, '');
        prologue[1] = enter(body.start);
        this.#insert(body.end - 1, `;${frame.token}&&${this.#probe('exit', body.end - 1, body.end)})`);
      } else {
        const prologue = this.#insert(body.start, '');
        this.#returned(body, body);
        prologue[1] = `{${enter(body.end)}return`;
        this.#insert(body.end, '}');
      }
    });
    this.#file = outerFile;
  }

  /** A `finally` cannot see the exception that passes through it, so a `catch` is put ahead that throws it on. */
  #try(node: TryStatement): void {
    const { block, handler, finalizer } = node;
    if (finalizer && handler) this.#insert(block.start, '{try');
    this.#visit(block, node);
    if (handler) this.#catch(handler);
    if (!finalizer) return;
    const passes = `catch(${ERROR}){${this.#call('passes', node, ERROR)};throw ${ERROR}}`;
    this.#insert((handler ?? block).end, handler ? `}${passes}` : passes);
    this.#visit(finalizer, node);
  }

  #catch(node: CatchClause): void {
    const { param, body } = node;
    const head = this.#innerScope([]);
    head.declarePattern(param);
    this.#within(head, () => {
      this.#visitAll([param], node);
      if (!param) this.#insert(body.start, `(${ERROR})`);
      const error = !param ? ERROR : param.type === 'Identifier' ? param.name : undefined;
      this.#insert(body.start + 1, this.#statement(this.#call('catches', { ...node, end: body.start }, error)));
      this.#block(body.body, head);
    });
  }

  #visitAll(nodes: readonly (AnyNode | null | undefined)[], parent: AnyNode): void {
    for (const node of nodes) if (node) this.#visit(node, parent);
  }

  #visit(node: AnyNode, parent: AnyNode): void {
    switch (node.type) {
      case 'Identifier': {
        const scope = this.#scope.find(node.name);
        if (scope?.owner !== this.#frame && scope?.variables.get(node.name) === 'value') {
          this.#frame.captured.add(node.name);
        }
        break;
      }
      case 'ThisExpression':
        this.#frame.usesThis = true;
        break;
      case 'MemberExpression':
        this.#visitAll([node.object, node.computed ? node.property : null], node);
        break;
      case 'Property':
      case 'MethodDefinition':
        this.#visitAll([node.computed ? node.key : null, node.value], node);
        break;
      case 'PropertyDefinition':
        if (node.computed) this.#visit(node.key, node);
        this.#within(new Scope(this.#scope, newFrame()), () => this.#visitAll([node.value], node));
        break;
      case 'StaticBlock':
        if (node.body.length === 0) break;
        this.#function({ ...node, params: [], body: { ...node, type: 'BlockStatement' } } as never, 'static');
        break;
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
        this.#function(node, node.id?.name ?? nameFrom(parent));
        break;
      case 'BlockStatement':
        this.#block(node.body);
        break;
      case 'IfStatement':
        this.#visit(node.test, node);
        this.#branch(node.consequent);
        this.#branch(node.alternate);
        break;
      case 'WhileStatement':
      case 'DoWhileStatement':
        this.#visit(node.test, node);
        this.#branch(node.body);
        break;
      case 'ForStatement': {
        const head = this.#innerScope([node.init]);
        this.#within(head, () => {
          this.#visitAll([node.init, node.test, node.update], node);
          this.#branch(node.body, head);
        });
        break;
      }
      case 'ForInStatement':
      case 'ForOfStatement': {
        const head = this.#innerScope([node.left]);
        const awaits = node.type === 'ForOfStatement' && node.await;
        const site = { ...node, end: node.body.start };
        this.#within(head, () => {
          this.#visit(node.left, node);
          if (awaits) this.#through('awaits', site, node.right);
          else this.#visit(node.right, node);
          this.#branch(node.body, head, awaits ? this.#statement(this.#call('awaits', site)) : '');
        });
        break;
      }
      case 'SwitchStatement': {
        this.#visit(node.discriminant, node);
        const scope = this.#innerScope(node.cases.flatMap(({ consequent }) => consequent));
        for (const { test, consequent } of node.cases) {
          this.#within(scope, () => this.#visitAll([test], node));
          this.#block(consequent, undefined, scope);
        }
        break;
      }
      case 'ThrowStatement':
        this.#through('throws', node, node.argument);
        break;
      case 'TryStatement':
        this.#try(node);
        break;
      case 'WithStatement':
        // In its body, even looking up a probe would be visible to the object.
        this.#visit(node.object, node);
        break;
      case 'LabeledStatement':
        this.#visit(node.body, node);
        break;
      case 'ReturnStatement':
        if (node.argument) this.#returned(node, node.argument);
        // An async generator awaits what it returns, so a bare `return` must stay bare.
        else this.#insert(node.start, this.#statement(`${this.#probe('exit', node.start, node.end)})`));
        break;
      case 'AwaitExpression':
      case 'YieldExpression':
        this.#insert(node.start, ` ${PROBES}.resume(${this.#frame.token},`);
        this.#through(
          node.type === 'AwaitExpression' ? 'await' : node.delegate ? 'delegates' : 'yield',
          node,
          node.argument,
        );
        this.#insert(node.end, ')');
        break;
      case 'BreakStatement':
      case 'ContinueStatement':
      case 'MetaProperty':
        break;
      default:
        this.#visitAll(children(node), node);
    }
  }
}

/** `serial` is different for each call in one thread. Throws if the source does not parse. */
export function instrument(source: string, kind: SourceKind, places: Places, serial: number): Insertion[] {
  const { body } = parse(source, {
    ecmaVersion: 'latest',
    sourceType: kind === 'function' ? 'commonjs' : kind,
    preserveParens: true,
  });
  const instrumenter = new Instrumenter(places);
  instrumenter.program(body, kind, serial);
  return instrumenter.insertions.sort(([first], [second]) => first - second);
}

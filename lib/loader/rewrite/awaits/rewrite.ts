/**
 * Makes awaits take the host's number of microtask turns. On every host, `for await` must wait for its iterator to
 * close, which the engine's does not. On Node 10, each await also goes through a promise of its own.
 */
import { type AnyNode, type ForOfStatement, Parser, parse } from 'acorn';
import type { Insertion, SourceKind } from '../../compile';
import { isCode, possibleLoops } from './find';
import { HELPERS } from './helpers';

const wrapsPromises = binding('loop').rules.awaitWrapsPromises;

const LOOP = '__rondoLoop';
const CLOSE_LOOP =
  `}catch(__rondoError){try{if(${LOOP}.close())await ${LOOP}.closing}catch{}throw __rondoError}` +
  `finally{if(${LOOP}.close())${LOOP}.check(await ${LOOP}.closing)}}`;

function unlabelled(node: AnyNode): AnyNode {
  return node.type === 'LabeledStatement' ? unlabelled(node.body) : node;
}

class Walk {
  readonly insertions: Insertion[] = [];
  #inAsyncGenerator = false;

  #surround(node: AnyNode, before: string, after: string): void {
    this.insertions.push([node.start, before]);
    this.visit(node);
    this.insertions.push([node.end, after]);
  }

  #pass(node: AnyNode, callee: string): void {
    this.#surround(node, `${callee}((`, '))');
  }

  /** `statement` is the loop with its labels, which must stay next to it. */
  #forAwait(statement: AnyNode, loop: ForOfStatement): void {
    this.insertions.push([statement.start, `{const ${LOOP}=new ${HELPERS}.Loop;try{`]);
    this.visit(loop.left);
    this.#pass(loop.right, `${LOOP}.open`);
    this.#surround(loop.body, `{${LOOP}.isOpen=true;`, '}');
    this.insertions.push([statement.end, CLOSE_LOOP]);
  }

  #children(node: AnyNode): void {
    for (const key in node) {
      const child = node[key as keyof AnyNode] as unknown as AnyNode | (AnyNode | null)[] | null;
      if (typeof child !== 'object' || child === null) continue;
      if (Array.isArray(child)) for (const item of child) item && this.visit(item);
      else if (child.type) this.visit(child);
    }
  }

  visit(node: AnyNode): void {
    switch (node.type) {
      case 'Identifier':
      case 'Literal':
        return;
      case 'LabeledStatement':
      case 'ForOfStatement': {
        const loop = unlabelled(node);
        if (loop.type !== 'ForOfStatement' || !loop.await) break;
        this.#forAwait(node, loop);
        return;
      }
      case 'AwaitExpression':
        if (!wrapsPromises) break;
        this.#pass(node.argument, `${HELPERS}.wrap`);
        return;
      case 'YieldExpression':
      case 'ReturnStatement':
        if (!wrapsPromises || !this.#inAsyncGenerator || !node.argument) break;
        this.#pass(node.argument, `${HELPERS}.${'delegate' in node && node.delegate ? 'delegate' : 'wrap'}`);
        return;
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression': {
        const outer = this.#inAsyncGenerator;
        this.#inAsyncGenerator = node.async && node.generator;
        this.#children(node);
        // Node 10 awaits even the undefined that is returned at the end.
        if (wrapsPromises && this.#inAsyncGenerator) this.insertions.push([node.end - 1, ';return void 0']);
        this.#inAsyncGenerator = outer;
        return;
      }
    }
    this.#children(node);
  }
}

/** Past this many, telling loops from strings costs more than parsing everything. */
const MOST_LOOPS_ALONE = 24;

const ASYNC_GENERATOR_SCOPE = 0b1110;

/** The part of acorn that its plugins use. */
interface StatementParser {
  enterScope(flags: number): void;
  nextToken(): void;
  parseStatement(): AnyNode;
}

function parseLoop(text: string): AnyNode {
  const options = {
    ecmaVersion: 'latest',
    allowSuperOutsideMethod: true,
    allowImportExportEverywhere: true,
    checkPrivateFields: false,
  };
  const parser = new (Parser as unknown as new (options: object, text: string) => StatementParser)(options, text);
  parser.enterScope(ASYNC_GENERATOR_SCOPE);
  parser.nextToken();
  return parser.parseStatement();
}

/** Parses the loops alone. Fails on one that needs its surroundings, such as a label. */
function rewriteLoops(source: string, starts: number[], kind: SourceKind): Insertion[] {
  const insertions: Insertion[] = [];
  let done = 0;
  for (const start of starts) {
    if (start < done || !isCode(source, start, kind)) continue;
    const loop = parseLoop(source.slice(start));
    for (const [offset, text] of insertionsFor(loop)) insertions.push([start + offset, text]);
    done = start + loop.end;
  }
  return insertions;
}

function insertionsFor(root: AnyNode): Insertion[] {
  const walk = new Walk();
  walk.visit(root);
  return walk.insertions.sort((first, second) => first[0] - second[0]);
}

function unlessMalformed(rewrite: () => Insertion[]): Insertion[] | undefined {
  try {
    return rewrite();
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function rewriteAwaits(source: string, _name: string, kind: SourceKind): Insertion[] {
  const starts = possibleLoops(source);
  const isSparse = !wrapsPromises && starts.length <= MOST_LOOPS_ALONE;
  const sourceType = kind === 'function' ? 'commonjs' : kind;
  return (
    (isSparse ? unlessMalformed(() => rewriteLoops(source, starts, kind)) : undefined) ??
    unlessMalformed(() => insertionsFor(parse(source, { ecmaVersion: 'latest', sourceType }))) ??
    []
  );
}

/** https://dom.spec.whatwg.org/#traversal */
import { defineInterface, illegalConstructor } from '../../../web/webidl';
import { checkNode, dom, include } from '../tree/native';
import type { Node } from '../tree/node';

const ACCEPT = 1;
const REJECT = 2;
const SKIP = 3;

/** @global window */
export const NodeFilter = Object.assign(function NodeFilter() {}, {
  FILTER_ACCEPT: ACCEPT,
  FILTER_REJECT: REJECT,
  FILTER_SKIP: SKIP,
  SHOW_ALL: 0xffffffff,
  SHOW_ELEMENT: 0x1,
  SHOW_ATTRIBUTE: 0x2,
  SHOW_TEXT: 0x4,
  SHOW_CDATA_SECTION: 0x8,
  SHOW_PROCESSING_INSTRUCTION: 0x40,
  SHOW_COMMENT: 0x80,
  SHOW_DOCUMENT: 0x100,
  SHOW_DOCUMENT_TYPE: 0x200,
  SHOW_DOCUMENT_FRAGMENT: 0x400,
});

type Filter = ((node: Node) => number) | { acceptNode(node: Node): number } | null;

interface Walk {
  root: Node;
  whatToShow: number;
  filter: Filter;
  node: Node;
  /** An iterator stands between nodes: ahead of `node`, or behind it. */
  isBefore: boolean;
}

const WALK = Symbol('walk');

function judge({ whatToShow, filter }: Walk, node: Node): number {
  if (!(whatToShow & (1 << (node.nodeType - 1)))) return SKIP;
  if (!filter) return ACCEPT;
  return Number(typeof filter === 'function' ? filter(node) : filter.acceptNode(node));
}

/** The next node in tree order that is not a descendant. */
function following(from: Node, root: Node | null): Node | null {
  let node: Node | null = from;
  while (node && node !== root && !node.nextSibling) node = node.parentNode;
  return node && node !== root ? node.nextSibling : null;
}

function preceding(node: Node, root: Node): Node | null {
  if (node === root) return null;
  let last = node.previousSibling;
  while (last?.lastChild) last = last.lastChild;
  return last ?? node.parentNode;
}

class Traverser {
  declare [WALK]: Walk;

  constructor() {
    throw illegalConstructor();
  }

  get root(): Node {
    return this[WALK].root;
  }

  get whatToShow(): number {
    return this[WALK].whatToShow;
  }

  get filter(): Filter {
    return this[WALK].filter;
  }
}

function moveTo(walk: Walk, node: Node | null): Node | null {
  if (node) walk.node = node;
  return node;
}

/** The first accepted node among `first` and its siblings, looking inside those that are skipped. */
function firstAccepted(walk: Walk, first: Node | null, backwards: boolean): Node | null {
  const [child, sibling] = backwards
    ? (['lastChild', 'previousSibling'] as const)
    : (['firstChild', 'nextSibling'] as const);
  const top = first?.parentNode;
  for (let node = first; node; ) {
    const verdict = judge(walk, node);
    if (verdict === ACCEPT) return node;
    let next: Node | null = verdict === SKIP ? node[child] : null;
    for (let up: Node | null = node; !next && up && up !== top; up = up.parentNode) next = up[sibling];
    node = next;
  }
  return null;
}

function siblingOf(walk: Walk, backwards: boolean): Node | null {
  for (let node: Node | null = walk.node; node && node !== walk.root; ) {
    const found = firstAccepted(walk, backwards ? node.previousSibling : node.nextSibling, backwards);
    if (found) return moveTo(walk, found);
    node = node.parentNode;
    if (node && node !== walk.root && judge(walk, node) === ACCEPT) break;
  }
  return null;
}

/** @global window */
export class TreeWalker {
  declare [WALK]: Walk;

  constructor() {
    throw illegalConstructor();
  }

  get currentNode(): Node {
    return this[WALK].node;
  }

  set currentNode(node: Node) {
    checkNode(node);
    this[WALK].node = node;
  }

  parentNode(): Node | null {
    const walk = this[WALK];
    for (let node: Node | null = walk.node; node && node !== walk.root; ) {
      node = node.parentNode;
      if (node && judge(walk, node) === ACCEPT) return moveTo(walk, node);
    }
    return null;
  }

  firstChild(): Node | null {
    return moveTo(this[WALK], firstAccepted(this[WALK], this[WALK].node.firstChild, false));
  }

  lastChild(): Node | null {
    return moveTo(this[WALK], firstAccepted(this[WALK], this[WALK].node.lastChild, true));
  }

  nextSibling(): Node | null {
    return siblingOf(this[WALK], false);
  }

  previousSibling(): Node | null {
    return siblingOf(this[WALK], true);
  }

  nextNode(): Node | null {
    const walk = this[WALK];
    for (let node = dom.following(walk.node, walk.root); node; ) {
      const verdict = judge(walk, node);
      if (verdict === ACCEPT) return moveTo(walk, node);
      node = verdict === REJECT ? following(node, walk.root) : dom.following(node, walk.root);
    }
    return null;
  }

  previousNode(): Node | null {
    const walk = this[WALK];
    for (let node: Node | null = walk.node; node && node !== walk.root; ) {
      const sibling: Node | null = node.previousSibling;
      node = sibling ?? node.parentNode;
      let verdict = node ? judge(walk, node) : REJECT;
      while (sibling && verdict !== REJECT && node?.lastChild) {
        node = node.lastChild;
        verdict = judge(walk, node);
      }
      if (verdict === ACCEPT) return moveTo(walk, node);
    }
    return null;
  }
}

/** Where an iterator was, in case the program removes the node that it has just been given. */
type IteratorWalk = Walk & { fallbacks?: Node[] };

function iterate(walk: IteratorWalk, backwards: boolean): Node | null {
  const { root } = walk;
  if (!root.contains(walk.node)) {
    let kept = walk.fallbacks?.find((node) => root.contains(node)) ?? root;
    if (kept === walk.fallbacks?.[0] && walk.fallbacks.length > 1) while (kept.lastChild) kept = kept.lastChild;
    Object.assign(walk, { node: kept, isBefore: false });
  }
  const step = (from: Node) => (backwards ? preceding(from, root) : dom.following(from, root));
  let node = walk.isBefore === backwards ? step(walk.node) : walk.node;
  while (node && judge(walk, node) !== ACCEPT) node = step(node);
  if (node)
    Object.assign(walk, {
      node,
      isBefore: backwards,
      fallbacks: [node.previousSibling, node.parentNode].filter(Boolean),
    });
  return node;
}

/** @global window */
export class NodeIterator {
  declare [WALK]: Walk;

  constructor() {
    throw illegalConstructor();
  }

  get referenceNode(): Node {
    return this[WALK].node;
  }

  get pointerBeforeReferenceNode(): boolean {
    return this[WALK].isBefore;
  }

  nextNode(): Node | null {
    return iterate(this[WALK], false);
  }

  previousNode(): Node | null {
    return iterate(this[WALK], true);
  }

  /** The standard has it do nothing. */
  detach(): void {}
}

function creatorOf(Interface: { name: string; prototype: object }) {
  defineInterface(Interface);
  include(Traverser, Interface);
  return (root: Node, whatToShow: number, filter: Filter): object => {
    checkNode(root);
    const walk: Walk = { root, whatToShow: whatToShow >>> 0, filter, node: root, isBefore: true };
    return Object.create(Interface.prototype, { [WALK]: { value: walk } });
  };
}

export const createTreeWalker = creatorOf(TreeWalker);
export const createNodeIterator = creatorOf(NodeIterator);

/** Finds the element that a selector on the command line means. It reaches into open shadow trees. */
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { shadowRootOf } from '../tree/facts';
import { dom, pageDocument } from '../tree/native';
import type { Node } from '../tree/node';

/** The open shadow roots at or under `scope`, the outer ones first. */
function shadowRootsIn(scope: Node): Node[] {
  const roots: Node[] = [];
  const addRootOf = (element: Element) => {
    const root = shadowRootOf(element);
    if (root?.mode === 'open') roots.push(root);
  };
  addRootOf(scope as Element);
  for (let i = -1; i < roots.length; i++) dom.selectAll(roots[i] ?? scope, '*').forEach(addRootOf);
  return roots;
}

/** Each way to cut the selector at a descendant combinator, which may stand for a shadow boundary. */
function cutsOf(selector: string): [outer: string, inner: string][] {
  const cuts: [string, string][] = [];
  let depth = 0;
  for (const { 0: token, index } of selector.matchAll(
    /\\.|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|\s*[>+~,]\s*|\s+|[[\]()]/g,
  )) {
    if (token === '[' || token === '(') depth++;
    else if (token === ']' || token === ')') depth--;
    else if (depth === 0 && !token.trim()) cuts.push([selector.slice(0, index), selector.slice(index + token.length)]);
  }
  return cuts;
}

function findIn(scope: Node, selector: string): Element | null {
  const plain = dom.selectFirst(scope, selector);
  const roots = plain || !page.hasShadowTrees ? [] : shadowRootsIn(scope);
  if (roots.length === 0) return plain;
  for (const root of roots) {
    const found = dom.selectFirst(root, selector);
    if (found) return found;
  }
  for (const [outer, inner] of cutsOf(selector)) {
    for (const ancestor of [scope, ...roots].flatMap((root) => dom.selectAll(root, outer))) {
      const found = findIn(ancestor, inner);
      if (found) return found;
    }
  }
  return null;
}

/** Throws if the selector is not valid. */
export const findTarget = (selector: string): Element | null => findIn(pageDocument(), selector.trim());

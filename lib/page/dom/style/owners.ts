/** The `<style>` and `<link>` elements of each tree, kept so that computing a style costs no search of the tree. */
import type { Element } from '../element';
import { dom } from '../native';
import type { Node } from '../node';

const PRECEDING = 2;

/** A root has its `owners`, and each of those has that same set as its `peers`. */
const stateOf = dom.stateOf as (node: Node) => { owners?: Set<Element>; peers?: Set<Element> };

/** Call it when one has been connected or disconnected. */
export function noteOwner(owner: Element): void {
  const state = stateOf(owner);
  state.peers?.delete(owner);
  state.peers = owner.isConnected ? (stateOf(owner.getRootNode()).owners ??= new Set()).add(owner) : undefined;
}

/** In tree order. */
export function ownersIn(root: Node): Element[] {
  return [...(stateOf(root).owners ?? [])].sort((a, b) => (a.compareDocumentPosition(b) & PRECEDING ? 1 : -1));
}

/** The `<style>` and `<link>` elements of each tree, kept so that computing a style costs no search of the tree. */
import { baseUrl, fileBehind, isSameOrigin, resolveUrl } from '../../../web/url/site';
import { page } from '../../page-state';
import type { Element } from '../elements/element';
import { dom } from '../tree/native';
import type { Node } from '../tree/node';
import { remembering } from './syntax';

const PRECEDING = 2;

const resolve = remembering((base, reference) => resolveUrl(reference, base) ?? '');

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

/** The URL of a style sheet that is linked from beside the page. Others are not fetched. */
export function linkedUrl(link: Element): string | undefined {
  if (
    link.ownerDocument !== page.document ||
    !link.isConnected ||
    !link.matches('[rel~=stylesheet][href]:not([disabled])')
  )
    return undefined;
  const url = resolve(baseUrl(), link.getAttribute('href') as string);
  return isSameOrigin(url) ? url : undefined;
}

/** Undefined if there is no such file, or the link's `integrity` rules it out. */
export function readLinked(link: Element, url: string): string | undefined {
  const { readBytes, readText }: typeof import('../../../base/files') = require('../../../base/files');
  const file = fileBehind(url);
  const integrity = link.getAttribute('integrity');
  if (file && integrity) {
    const { hasIntegrity }: typeof import('../../../web/fetch/integrity') = require('../../../web/fetch/integrity');
    if (!hasIntegrity(readBytes(file), integrity)) return undefined;
  }
  return file && readText(file);
}

import { toPattern } from '../node/test/filter';
import type { Identity } from './runner';

/** By `-t`, which may match the titles as rondo joins them or as the runners do. */
export const isWanted = ({ titles }: Identity, pattern: string | undefined): boolean =>
  pattern === undefined ||
  [titles.join(' > '), titles.join(' '), ...titles].some((name) => name.search(toPattern(pattern)) >= 0);

/** What lib/play puts into the page, and answers with. */
import type { Host, StoredPage } from '../overviews/format';

export interface Program {
  /** A lesson's, or empty for the user's file. */
  name: string;
  file: string;
  path: string;
  source: string;
  host: Host;
  /** Options such as `--click`, each followed by its values. */
  input: string[];
}

export type Result = StoredPage | { problem: string };

export interface PlayData {
  programs: Program[];
  /** In an exported lesson: which it is, and the result for each key of a request. */
  name?: string;
  results?: Record<string, Result>;
}

export interface Request {
  name: string;
  view: 'trace' | 'map' | 'compare';
  host: Host;
  source: string;
}

export function keyOf({ view, host }: Request): string {
  return view === 'compare' ? view : `${view} ${host}`;
}

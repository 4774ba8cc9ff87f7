/** What src/cli/pages.c adds to the data of a trace. */
import type { StoredRun, StoredTrace } from '../format';

export type Host = StoredRun['host'];

/** Part of the report in docs/formats.md. */
export interface StoredOutcome {
  stdout: string;
  exit: number;
  end: StoredRun['end'];
  replay: string;
  failed: boolean;
  kind?: string;
  error: string;
}

export interface StoredMap {
  /** All that the search has kept. The report lists only those that have a run, in the same order, the default first. */
  outcomeCount: number;
  /** In English, by their names in the report. */
  notTried: Record<string, string>;
  report: {
    complete: boolean;
    orders: number;
    runs: number;
    runsNotKept: number;
    deterministic: boolean;
    unchecked: string;
    lacks: string;
    outcomes: StoredOutcome[];
  };
}

/** A host that cannot run the program has no run. */
export interface ComparedHost {
  host: Host;
  /** How many different ones its search has found. */
  outputs: number;
  complete: boolean;
  error: string;
  /** From node. `text` is the rule in English, or the error of the host that lacks something. */
  difference?: { line: number; rule: string; text: string; lacking?: Host };
}

export interface StoredPage extends StoredTrace {
  map?: StoredMap;
  comparison?: ComparedHost[];
}

/** What passes between `rondo test` and a process that walks through one unit's tests in the simulation. */
import type { Identity, Project, Unit } from './runner';

export interface Plan {
  project: Project;
  unit: Unit;
  /** Holds the helper's socket, and its answers. */
  folder: string;
  /** Use the project's own environment, such as jsdom, and no stand-in. */
  isReal: boolean;
  /** Matches the names of the tests that are wanted. The others run too, since they come before. */
  pattern?: string;
  /** The ids of the tests that would end the process, and the files that would end it outside any test. */
  skip: string[];
  /** Try each test in a process of its own first, and skip it if it fails there. */
  isCareful?: boolean;
  search?: {
    /** The tests, by id. They share the time by these weights. */
    weights: Record<string, number>;
    milliseconds: number;
    runs: number;
    upTo: number;
    jobs: number;
    /** A token whose order is tried first. */
    near?: string;
  };
  /** The id of the test that is to take the order of the token on the command line. */
  replay?: string;
}

/** What src/suite/search.c makes of a search. */
export interface Searched {
  /** Set if there was no search, for a reason of rondo's own. */
  problem?: string;
  /** As `rondo explore --json` has it. */
  report?: {
    complete: boolean;
    runs: number;
    completeUpTo: number;
    stopped: string;
    leftAlone?: string[];
  };
  failure?: { kind: string; error: string; cause: string; replay: string };
}

export interface Stop {
  type: 'stop';
  /** A limit of rondo's has ended it. */
  isRondos: boolean;
  exits: boolean;
  status: number;
  failure: string;
  /** After a replay: the departures in words, or where the token has stopped fitting. */
  cause?: string;
  misfit?: string;
}

export type WalkRecord =
  | ({ type: 'begin'; id: string; parent?: string } & Identity)
  | { type: 'end'; id: string; state: State; error?: string; alternatives: number; milliseconds: number }
  | ({ type: 'search' | 'trial'; id: string } & Searched)
  | { type: 'fault'; file?: string; error: string; isRondos: boolean }
  | { type: 'file'; file?: string }
  | { type: 'note'; text: string }
  | { type: 'output'; stream: 1 | 2; text: string }
  | { type: 'done' }
  | Stop;

export type State = 'passed' | 'failed' | 'skipped' | 'unsupported';

/** In the error of a test whose only fault is a subtest's, the first line is this and the subtest's id. */
export const SUBTEST_MARK = 'subtest ';

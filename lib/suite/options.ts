/** The command line, as src/cli/test.c hands it over. Times are in milliseconds, and 0 means no bound. */
export interface Options {
  /** For `merge`, the reports. */
  paths: string[];
  /** The options as they were given, for the processes that walk through the tests. */
  words: string[];
  isMerge: boolean;
  runner?: string;
  pattern?: string;
  allowRun: string[];
  replay?: string;
  since?: string;
  baseline?: string;
  junit?: string;
  har?: string;
  repro?: string;
  confirm: boolean;
  updateBaseline: boolean;
  json: boolean;
  requireComplete: boolean;
  colours: boolean;
  progress: boolean;
  budget: number;
  runs: number;
  jobs: number;
  shard: number;
  shards: number;
  /** As reports have them, and in words. */
  bounds: object;
  boundsText: string;
  /** The token that has these bounds and no departure. */
  defaultOrder: string;
}

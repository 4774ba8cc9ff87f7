/** The files of preload/, which are joined into one script. Each may use those before it. */

/** The parts that watch calls, and what each needs. `record.ts` runs the same text in the simulation. */
const NEEDS = {
  files: [],
  watchers: ['files'],
  timers: [],
  clock: [],
  pool: [],
  sockets: [],
  threads: ['sockets'],
  ports: [],
  mocks: [],
} satisfies Record<string, string[]>;

export type Part = keyof typeof NEEDS;
export const PARTS = Object.keys(NEEDS) as Part[];

export const textOf = (name: string): string => require<string>(`repro/preload/${name}.cjs`);

export const withNeeds = (parts: Part[]): Part[] =>
  PARTS.filter((part) => parts.some((each) => each === part || (NEEDS[each] as string[]).includes(part)));

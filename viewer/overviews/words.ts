/** The words of the map and of the comparison. */
import { inLanguage } from '../words';
import { chinese } from './words-zh';

const count = (value: number, noun: string) => `${value.toLocaleString('en')} ${noun}${value === 1 ? '' : 's'}`;

const english = {
  toMap: 'Map',
  toHosts: 'All hosts',
  openTrace: 'trace',
  allOrders: (orders: number, outcomes: number) =>
    orders === 1
      ? 'There is only one order.'
      : `All ${count(orders, 'order')} were run. They have ${count(outcomes, 'outcome')}.`,
  someOrders: (runs: number, outcomes: number) =>
    `${count(runs, 'run')} found ${count(outcomes, 'outcome')}. The search is not complete, so there may be more.`,
  failures: (failures: number, isPart: boolean) =>
    `${isPart ? 'At least ' : ''}${failures} ${failures === 1 ? 'fails' : 'fail'}.`,
  howToRead:
    'At a fork, each branch names what happens next, and ◆ says what it takes. Of the orders with one outcome, the plainest is drawn.',
  noFork: 'No fork was found that changes the outcome.',
  leavesLeftOut: (shown: number, all: number) =>
    `Only ${shown} of the ${count(all, 'outcome')} are drawn, failures first. explore --json lists them all.`,
  notKept: (runs: number) => `The outcomes of ${count(runs, 'more run')} were not kept.`,
  unchecked: (why: string) => `Not checked: ${why}.`,
  lacks: (what: string) => `The program went on without something that it asked for: ${what}.`,
  notTried: (chances: [name: string, text: string][]) => `Not tried: ${chances.map(([, text]) => text).join('; ')}.`,
  thenTasks: (tasks: number) => `then ${count(tasks, 'more task')}`,
  prints: 'prints',
  programEnds: 'the program ends',
  printsNothing: 'Prints nothing',
  passes: 'Passes',
  noVerdict: 'No verdict',
  fails: (kind: string) => `Fails (${kind})`,
  disagrees: 'Another output',
  ends: {
    exit: 'exits',
    idle: 'goes idle',
    limit: 'is stopped at the limit of callbacks',
    stuck: 'is stuck',
    refused: 'cannot be simulated',
    signal: 'is killed',
  },
  agree: 'The three hosts agree.',
  partAt: (one: string, other: string, line: number) => `${one} and ${other} part at line ${line} of the output.`,
  rule: (_name: string, text: string) =>
    `${text[0].toUpperCase()}${text.slice(1)}.`.replace(/\bnode10\b/gi, 'Node 10').replace(/\bnode\b/g, 'Node'),
  lacking: (host: string) => `The program uses something that ${host} does not have: `,
  cannotRun: 'Cannot run.',
  freedom: (outputs: number, isComplete: boolean) =>
    outputs > 1
      ? `the default of ${isComplete ? '' : 'at least '}${outputs} legal outputs`
      : 'the default; there may be other outputs',
  stillRunning: 'The callback that is running prints this too. Nothing can interrupt it.',
  waiting: 'Ready, and still waiting:',
};

export type OverviewWords = typeof english;

export const overviewWords = (): OverviewWords => inLanguage(english, chinese);

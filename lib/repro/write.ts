/** Writes the preload: what the failure takes, its steps, and the parts of preload/ that they need. */
import type { Journal } from './journal';
import { textOf, withNeeds } from './parts';
import { planSteps, type Step } from './steps';

/** A hold may outlast the simulation's by the default bound on latency; and a process takes long to start. */
const SLACK = 1000;
const SLACK_TO_START = 2000;

export interface Subject {
  token: string;
  /** The shell command that uses the preload. */
  command: string;
  isTest: boolean;
}

/** Nothing in it may end the comment's line. */
const comment = (text: string) => `// ${text.replace(/[\n\r\u2028\u2029]/g, ' ')}`.trimEnd();

function literal(step: Step): string {
  const entries = Object.entries(step).filter(([, value]) => value !== undefined);
  return `  { ${entries.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join(', ')} },`;
}

/** The lines that call `record` are the simulation's alone. */
const codeOf = (name: string) => textOf(name).replace(/^.*\brecord\w*\(.*\n/gm, '');

export function writePreload(journal: Journal, { token, command, isTest }: Subject): string {
  const { steps, parts } = planSteps(journal);
  const reasons = new Set(journal.departures.map(({ words }) => `  - ${words}`));
  const head = [
    'Makes Node take an order that rondo has found, by holding calls back. Run it with:',
    `  ${command}`,
    '',
    reasons.size > 0 ? 'In that order:' : 'It is the default order.',
    ...reasons,
    '',
    `Its token is ${token}`,
  ];
  const needed = withNeeds(parts);
  const patience = journal.delay + SLACK + (steps.some(({ thread }) => thread) ? SLACK_TO_START : 0);
  return [
    ...head.map(comment),
    "'use strict';\n",
    '// What happens, from the top. Unless `does` says otherwise, a step is the end of a call, or an arrival.',
    'const ORDER = [',
    ...steps.map(literal),
    '];',
    `const PATIENCE = ${patience}; // After so many milliseconds without a step, all that is held goes on.`,
    `const IS_TEST = ${isTest};\n`,
    ...['calls', 'order', ...(needed.includes('threads') ? ['board'] : []), ...needed, 'imports'].map(codeOf),
  ].join('\n');
}

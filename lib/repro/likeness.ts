/** Whether an error that Node printed is the one that the simulation had. */
import { generalise, sourceOf } from './patterns';

/** The engines word these differently, so only their places can be compared. */
const ENGINE_ERROR = /^(TypeError|RangeError|ReferenceError|SyntaxError): /;
const HEAD = /^(?:\w*(?:Error|Exception)|\w+ \[\w+\]|not ok)(?:: |:?$)/;
const DIFF = /^(Expected|Received): /;
/** What YAML or `inspect` may put after a message. */
const LINE_END = `(?=['"\\] {]*(: \\|\\d?-)?$)`;
const FRAME = /^(?:at|❯) /;

export interface Failure {
  /** From the error's name to its stack. */
  lines: string[];
  /** "file:line" of the first frame that is not the host's. */
  place?: string;
}

const linesOf = (text: string) =>
  text
    .replace(/\x1b\[[\d;]*m/g, '')
    .split('\n')
    .map((line) => line.trim());

function placesIn(lines: string[]): string[] {
  const frames = lines.filter((line) => !/\b(node|rondo):|<input>/.test(line));
  return frames.flatMap((line) => /([^/( ]+\.\w+:\d+)(:\d+)?\)?( \{|'?)$/.exec(line)?.[1] ?? []);
}

/** The first error in a text, if it has one. */
export function readFailure(text: string): Failure | undefined {
  const lines = linesOf(text).map((line) => line.replace(/^\[(\w*Error.*)\]( \{)?$/, '$1'));
  const start = lines.findIndex((line) => HEAD.test(line));
  if (start < 0) return undefined;
  const rest = lines.slice(start);
  const end = rest.findIndex((line) => FRAME.test(line) || /^(errno|code): |^[-+] (Expected|Received)$/.test(line));
  const own = (end < 0 ? rest : rest.slice(0, end)).filter(Boolean);
  return { lines: own, place: placesIn(rest.filter((line) => FRAME.test(line)))[0] };
}

/** Durations differ too. */
export const patternOf = (line: string, randomNames: string[]): string =>
  generalise(line.replaceAll(require<NodeProcess>('../node/process').execPath, '*'), randomNames).replace(
    /\d+(\.\d+)?(?= ?ms\b)/g,
    '*',
  );

export function isShownIn(text: string, { lines, place }: Failure, randomNames: string[]): boolean {
  const shown = linesOf(text);
  if (place && !placesIn(shown).includes(place)) return false;
  const [, name] = ENGINE_ERROR.exec(lines[0]) ?? [];
  if (name && place) return shown.some((line) => line.includes(name));
  const other = readFailure(text);
  if (other?.place && other.lines[0] === lines[0] && other.lines.length > lines.length) return false;
  // Vitest's report has no diff.
  const hasDiff = shown.some((line) => DIFF.test(line));
  // Node quotes the line of source above the error, and runners quote it with line numbers.
  const head = shown.findIndex((line) => HEAD.test(line));
  const isExcerpt = (line: string, at: number) =>
    (at < head && /^\^+$/.test(shown[at + 1])) || /^>? *\d+ \|/.test(line);
  let rest = shown.filter((line, at) => !isExcerpt(line, at)).join('\n');
  // Runners print names, labels and quotes in their own ways, so only the words are looked for, in their order.
  return lines.every((line, index) => {
    if (!hasDiff && DIFF.test(line)) return true;
    const words = patternOf(line.replace(index > 0 ? /^(expected|actual): / : HEAD, ''), randomNames);
    if (words === '') return index > 0 || shown.some((each) => each.replace(/:$/, '') === line.replace(/:$/, ''));
    const found = new RegExp(`(?:^|: |^not ok \\d+ )[^\\w\\n]*?${sourceOf(words)}${LINE_END}`, 'm').exec(rest);
    rest = found ? rest.slice(found.index + found[0].length) : '';
    return found !== null;
  });
}

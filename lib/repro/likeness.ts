/** Whether an error that Node printed is the one that the simulation had. */
import { generalise, toRegex } from './patterns';

/** The engines word these differently, so only their places can be compared. */
const ENGINE_ERROR = /^(TypeError|RangeError|ReferenceError|SyntaxError): /;
const HEAD = /^(?:\w*(?:Error|Exception)\b[^:]*?|\w+ \[\w+\])(?:: |:?$)/;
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
  const frames = lines.filter((line) => !/\b(node|rondo):/.test(line));
  return frames.flatMap((line) => /([^/( ]+:\d+):\d+\)?( \{|'?)$/.exec(line)?.[1] ?? []);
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
  generalise(line, randomNames).replace(/\d+(\.\d+)?(?= ?ms\b)/g, '*');

export function isShownIn(text: string, { lines, place }: Failure, randomNames: string[]): boolean {
  const shown = linesOf(text);
  if (place && !placesIn(shown).includes(place)) return false;
  const [, name] = ENGINE_ERROR.exec(lines[0]) ?? [];
  if (name && place) return shown.some((line) => line.includes(name));
  // A runner may print the name apart from the message, and either in quotes.
  let at = 0;
  return [lines[0].replace(HEAD, ''), ...lines.slice(1)].every((line, index) => {
    const pattern = patternOf(line, randomNames);
    const regex = toRegex(index > 0 ? pattern : `*${pattern}*`);
    const found = shown.findIndex((each, place) => place >= at && regex.test(each));
    at = found + (line ? 1 : 0);
    return found >= 0;
  });
}

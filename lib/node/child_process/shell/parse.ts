/** Lists and pipelines of simple commands. https://pubs.opengroup.org/onlinepubs/9799919799/utilities/V3_chap02.html */

/** Words are kept as they were written, since variables may change before their command runs. */
export interface Simple {
  line: number;
  assignments: string[];
  words: string[];
  redirections: { descriptor: number; operator: string; target: string }[];
}

/** Pipelines, each with the `&&` or `||` ahead of it. */
export interface Chain {
  links: { condition?: string; pipeline: Simple[] }[];
  isInBackground?: boolean;
}

export function refuse(what: string): never {
  return binding('loop').refuse(
    `a shell's ${what} cannot be simulated. Let the whole command really run with --allow-run sh, or replace the call`,
  );
}

const VARIABLE = String.raw`\$(?:[A-Za-z_]\w*|[?$!]|\{[A-Za-z_]\w*\})`;
const IN_QUOTES = String.raw`\\[^]|${VARIABLE}|\$(?=["\s]|$)|[^"\\$\x60]`;
const PIECE = String.raw`'[^']*'|"(?:${IN_QUOTES})*"|\\[^\n]|${VARIABLE}|[^ \t\n|&;<>()$\x60\\"'*?[{~]`;
const TOKEN = new RegExp(
  String.raw`(?:[ \t]|\\\n)+|#.*|(?<number>\d?)(?<operator>>>|[<>]&?)|(?<control>&&|\|\||[|&;\n])|(?<word>(?:${PIECE})+)`,
  'y',
);

export function parse(text: string): Chain[] {
  const chains: Chain[] = [];
  let command: Simple | undefined;
  let redirection: Simple['redirections'][0] | undefined;
  /** What the next command is joined to the last by. */
  let joint: string | undefined;

  function begin(): Simple {
    if (!joint) chains.push({ links: [] });
    const { links } = chains[chains.length - 1];
    if (joint !== '|') links.push({ condition: joint, pipeline: [] });
    const simple = {
      line: text.slice(0, TOKEN.lastIndex).split('\n').length,
      assignments: [],
      words: [],
      redirections: [],
    };
    links[links.length - 1].pipeline.push(simple);
    joint = undefined;
    return simple;
  }

  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length; ) {
    const at = TOKEN.lastIndex;
    const { number, operator, control, word } = TOKEN.exec(text)?.groups ?? refuse(`"${text.slice(at, at + 20)}"`);
    if ((redirection && (operator || control)) || (control && control !== '\n' && !command))
      refuse(`"${text.slice(Math.max(0, at - 1), at + 20)}"`);
    if (control && command) {
      if (control === '&') chains[chains.length - 1].isInBackground = true;
      joint = ['&&', '||', '|'].includes(control) ? control : undefined;
      command = undefined;
    } else if (operator) {
      redirection = { descriptor: Number(number || (operator[0] === '<' ? 0 : 1)), operator, target: '' };
      (command ??= begin()).redirections.push(redirection);
    } else if (word && redirection) {
      redirection.target = word;
      redirection = undefined;
    } else if (word) {
      command ??= begin();
      (command.words.length === 0 && /^[A-Za-z_]\w*=/.test(word) ? command.assignments : command.words).push(word);
    }
  }
  if (joint || redirection) refuse('unfinished command');
  return chains;
}

/** The fields that a word stands for. An assignment's or a redirection's `isWhole`, and never split. */
export function expand(word: string, lookUp: (name: string) => string, isWhole = false): string[] {
  const value = (variable: string) => lookUp(variable.slice(1).replace(/[{}]/g, ''));
  const unquote = (part: string) =>
    part === '\\\n' ? '' : /^\\[$`"\\]/.test(part) ? part[1] : /^\$./.test(part) ? value(part) : part;
  const fields: (string | undefined)[] = [isWhole ? '' : undefined];
  const add = (text: string) => fields.push((fields.pop() ?? '') + text);
  for (const [piece] of word.matchAll(new RegExp(PIECE, 'g'))) {
    if (piece[0] === "'") add(piece.slice(1, -1));
    else if (piece[0] === '"') add(piece.slice(1, -1).replace(new RegExp(IN_QUOTES, 'g'), unquote));
    else if (piece[0] !== '$') add(piece[0] === '\\' ? piece[1] : piece);
    else if (isWhole) add(value(piece));
    else if (/[*?[]/.test(value(piece))) refuse(`pattern in ${piece}`);
    else {
      const [first, ...others] = value(piece).split(/[ \t\n]+/);
      if (first) add(first);
      fields.push(...others.map((field) => field || undefined));
    }
  }
  return fields.filter((field) => field !== undefined);
}

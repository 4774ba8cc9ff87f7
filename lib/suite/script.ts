/** Reads a project's test script as far as it takes to find the runner's command in it. */
import { glob } from '../runners/files';

export interface Command {
  env: Record<string, string>;
  words: string[];
}

const WORD_OR_JOINT = /(?:[^\s'"\\&|;()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|[&|;()]+/gs;
const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** To npm's shell, `**` is `*`, and a pattern that matches nothing stays as it is. */
function expand(word: string): string[] {
  const plain = word.replace(
    QUOTED,
    (_, escaped, single, double) => escaped ?? single ?? double.replace(/\\(["\\$])/g, '$1'),
  );
  const matches = plain === word && /[*?]/.test(word) && !/^-|[={]/.test(word) ? glob([word.replace(/\*+/g, '*')]) : [];
  return matches.length > 0 ? matches : [plain];
}

function split(script: string): Command[] {
  const commands: Command[] = [{ env: {}, words: [] }];
  for (const word of script
    .replace(/\d?[<>]+&? *\S+/g, (text) => (/['"]/.test(text) ? text : ''))
    .match(WORD_OR_JOINT) ?? []) {
    const { env, words } = commands.at(-1) as Command;
    const [, name, value] = (words.every((each) => /^(cross-)?env$/.test(each)) && ASSIGNMENT.exec(word)) || [];
    if (/^[&|;()]/.test(word)) commands.push({ env: {}, words: [] });
    else if (name) env[name] = expand(value)[0];
    else words.push(...expand(word));
  }
  return commands;
}

/** The commands of a script, with those of the scripts that it runs in their places. */
export function commandsOf(scripts: Record<string, string>, name: string, callers: string[] = []): Command[] {
  if (typeof scripts[name] !== 'string' || callers.includes(name)) return [];
  return split(scripts[name]).flatMap((command) => {
    const at = command.words.findIndex((word) => /^(npm|pnpm|yarn|run-[sp]|npm-run-all2?)$/.test(word));
    const rest = command.words.slice(at + 1);
    const called = at < 0 ? [] : rest.filter((word) => Object.hasOwn(scripts, word));
    const more = rest.includes('--') ? rest.slice(rest.indexOf('--') + 1) : [];
    const inner = called.flatMap((script) => commandsOf(scripts, script, [...callers, name]));
    if (inner.length === 0) return [command];
    return inner.map(({ env, words }) => ({ env: { ...command.env, ...env }, words: [...words, ...more] }));
  });
}

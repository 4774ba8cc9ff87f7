/**
 * `RegExp.$1` and its kin. Keeping them slows every match, so this is loaded only for source text that names one.
 * `test`, `replace` and the rest call a replaced `exec`.
 */

const { exec: plainExec } = RegExp.prototype;
let last = plainExec.call(/(?:)/, '') as RegExpExecArray;
// The program may change the array that it is given.
let groups: string[] = [''];

const { exec } = {
  exec(this: RegExp, text: string) {
    const match = plainExec.call(this, text);
    if (match) [last, groups] = [match, match.slice()];
    return match;
  },
};
RegExp.prototype.exec = exec;

const getters: Record<string, () => string | undefined> = {
  'input $_': () => last.input,
  'lastMatch $&': () => groups[0],
  'lastParen $+': () => groups.slice(1).at(-1),
  'leftContext $`': () => last.input.slice(0, last.index),
  "rightContext $'": () => last.input.slice(last.index + groups[0].length),
};
for (let group = 1; group <= 9; group++) getters[`$${group}`] = () => groups[group];

for (const [names, read] of Object.entries(getters)) {
  for (const name of names.split(' '))
    Object.defineProperty(RegExp, name, { get: () => read() ?? '', set() {}, configurable: true });
}

export {};

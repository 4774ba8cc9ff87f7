/** Finds, without a parser, the text that ./rewrite may have to mend. */

/** How far ahead of a `yield` the head of its loop is looked for. */
const REACH = 200;

const HEAD = /\bfor\s*\([^;()]*?[\s\]}]of\b/g;

function closesHead(text: string): boolean {
  let depth = 1;
  for (const character of text) {
    if (character === '(') depth++;
    else if (character === ')' && --depth === 0) return true;
  }
  return false;
}

export function mayYieldInHead(source: string): boolean {
  for (let at = source.indexOf('yield'); at >= 0; at = source.indexOf('yield', at + 1)) {
    const before = source.slice(Math.max(0, at - REACH), at);
    if (!before.includes('for')) continue;
    for (const head of before.matchAll(HEAD)) if (!closesHead(before.slice(head.index + head[0].length))) return true;
  }
  return false;
}

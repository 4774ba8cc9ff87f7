/** Enough of CSS's syntax to find rules, declarations and the parts of a value. */

const TOKEN = /\/\*.*?(?:\*\/|$)|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|\\.|[()[\]{};,\s]|[^"'\\/()[\]{};,\s]+|./gs;

/** Splits at any of `separators` outside strings and brackets, and drops comments. A block also ends a part if `}` is one. */
export function splitOutside(text: string, separators: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const token of text.match(TOKEN) ?? []) {
    if (token.startsWith('/*')) continue;
    if (token === '(' || token === '[' || token === '{') depth++;
    else if (depth > 0 && (token === ')' || token === ']' || token === '}')) depth--;
    const separates = depth === 0 && token.length === 1 && separators.includes(token);
    if (!separates || token === '}') parts[parts.length - 1] += token;
    if (separates) parts.push('');
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

export const splitWords = (value: string): string[] => splitOutside(value, ' \t\n');

import { type Context, plural } from './options';

const SHORT_ESCAPES: Record<string, string> = {
  '\b': '\\b',
  '\t': '\\t',
  '\n': '\\n',
  '\f': '\\f',
  '\r': '\\r',
  '\\': '\\\\',
};

function escapeCharacter(character: string): string {
  const code = character.charCodeAt(0);
  if (code > 0xff) return `\\u${code.toString(16)}`;
  return SHORT_ESCAPES[character] ?? `\\x${code.toString(16).toUpperCase().padStart(2, '0')}`;
}

export function escapeText(text: string): string {
  return text.replace(/[\0-\x1f\\\x7f-\x9f\ud800-\udfff]/gu, escapeCharacter);
}

/** In the first kind of quotes that the text does not hold. */
export function quote(text: string): string {
  if (!/[\0-\x1f'\\\x7f-\x9f\ud800-\udfff]/.test(text)) return `'${text}'`;
  const escaped = escapeText(text);
  if (!text.includes("'")) return `'${escaped}'`;
  if (!text.includes('"')) return `"${escaped}"`;
  if (!text.includes('`') && !text.includes('${')) return `\`${escaped}\``;
  return `'${escaped.replaceAll("'", "\\'")}'`;
}

export function formatNumber(value: number | bigint, separates: boolean): string {
  const text = typeof value === 'bigint' ? `${value}n` : value === 0 && 1 / value < 0 ? '-0' : `${value}`;
  if (!separates || text.includes('e')) return text;
  const [whole, fraction] = text.split('.');
  const grouped = whole.replace(/(?<=\d)(?=(?:\d{3})+n?$)/g, '_');
  return fraction ? `${grouped}.${fraction.replace(/\d{3}(?=\d)/g, '$&_')}` : grouped;
}

function formatString(whole: string, { options, stylize, indentation }: Context): string {
  const cut = whole.length - (options.maxStringLength ?? Infinity);
  const text = cut > 0 ? whole.slice(0, -cut) : whole;
  const rest = cut > 0 ? `... ${plural(cut, 'more character')}` : '';
  const fits = options.compact === true || text.length <= 16 || text.length <= options.breakLength - indentation - 4;
  if (fits) return stylize(quote(text), 'string') + rest;
  const lines = text.match(/[^\n]*\n|[^\n]+/g) as string[];
  return lines.map((line) => stylize(quote(line), 'string')).join(` +\n${' '.repeat(indentation + 2)}`) + rest;
}

export function formatPrimitive(value: unknown, context: Context): string {
  switch (typeof value) {
    case 'string':
      return formatString(value, context);
    case 'number':
    case 'bigint':
      return context.stylize(formatNumber(value, context.options.numericSeparator), typeof value);
    default:
      return context.stylize(String(value), value === null ? 'null' : typeof value);
  }
}

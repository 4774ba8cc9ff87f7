/** The tags of tests, and the expressions that pick tests by them. */
import { invalidArgValue } from '../../base/errors';
import { validateArray, validateString } from '../../base/validate';
import { warnOfExperiment } from '../../base/warnings';

export type TagFilter = (tags: readonly string[]) => boolean;

const warn = () => warnOfExperiment('Test tags');

function faultIn(tag: string): string | undefined {
  if (tag === '') return 'must not be empty';
  if (/[\t-\r &|!()*]/.test(tag)) return 'contains a forbidden character';
  return /^(?:and|or|not)$/i.test(tag) ? "must not be the reserved word 'and', 'or', or 'not'" : undefined;
}

export function readTags(given: unknown): string[] {
  validateArray(given, 'options.tags');
  if (given.length > 0) warn();
  return given.map((tag, at) => {
    validateString(tag, `options.tags[${at}]`);
    const fault = faultIn(tag);
    if (fault) throw invalidArgValue(`options.tags[${at}]`, tag, fault);
    return tag.toLowerCase();
  });
}

/** Tags, in which `*` is a wildcard, joined by `not`, `and` and `or` or their signs, and parentheses. */
export function toTagFilter(expression: unknown, name: string): TagFilter {
  validateString(expression, name);
  warn();
  const words = expression.toLowerCase().match(/&&|\|\||[&|!()]|[^\t-\r &|!()]+/g) ?? [];
  const accept = (...spellings: string[]) => spellings.includes(words[0] as string) && Boolean(words.shift());
  function refuse(): never {
    throw invalidArgValue(name, expression, words.length > 0 ? `has an unexpected '${words[0]}'` : 'ends too soon');
  }

  function readOperand(): TagFilter {
    if (accept('not', '!')) {
      const operand = readOperand();
      return (tags) => !operand(tags);
    }
    if (accept('(')) {
      const inner = readAlternatives();
      return accept(')') ? inner : refuse();
    }
    if (faultIn(words[0]?.replaceAll('*', '_') ?? '')) refuse();
    const pattern = new RegExp(`^${(words.shift() as string).replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);
    return (tags) => tags.some((tag) => pattern.test(tag));
  }

  function readAlternatives(): TagFilter {
    const alternatives = [[readOperand()]];
    for (let isAnd = accept('and', '&&'); isAnd || accept('or', '||'); isAnd = accept('and', '&&')) {
      if (!isAnd) alternatives.unshift([]);
      alternatives[0].push(readOperand());
    }
    return (tags) => alternatives.some((operands) => operands.every((operand) => operand(tags)));
  }

  const filter = readAlternatives();
  return words.length > 0 ? refuse() : filter;
}

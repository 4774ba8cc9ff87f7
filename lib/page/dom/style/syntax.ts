/** Enough of CSS's syntax to find rules, declarations and the parts of a value. */

export const { splitOutside } = binding('css');

export const splitWords = (value: string): string[] => splitOutside(value, ' \t\n');

/** A page gives few values over and over. The result must not be changed. */
export function remembering<Result>(
  compute: (name: string, value: string) => Result,
): (name: string, value: string) => Result {
  const MOST_REMEMBERED = 5000;
  const known = new Map<string, Result>();
  return (name, value) => {
    const key = `${name}:${value}`;
    let result = known.get(key);
    if (result === undefined) {
      if (known.size >= MOST_REMEMBERED) known.clear();
      known.set(key, (result = compute(name, value)));
    }
    return result;
  };
}

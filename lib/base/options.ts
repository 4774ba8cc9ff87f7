/** The value of each word of the form `NAME=VALUE`. */
export function valuesIn(words: string[], name: string): string[] {
  return words.filter((word) => word.startsWith(`${name}=`)).map((word) => word.slice(name.length + 1));
}

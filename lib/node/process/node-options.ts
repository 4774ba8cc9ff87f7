/** Node's options that the library acts on. */

/** The value of each word of the form `NAME=VALUE`. */
export function valuesIn(words: string[], name: string): string[] {
  return words.filter((word) => word.startsWith(`${name}=`)).map((word) => word.slice(name.length + 1));
}

/** Those in NODE_OPTIONS, and then those on the command line. */
export function optionValues(name: string): string[] {
  const { env } = require<{ env: Record<string, string | undefined> }>('../process');
  const { execArgv } = require<typeof import('../host')>('../host').commandLine();
  return valuesIn([...(env.NODE_OPTIONS?.split(' ') ?? []), ...execArgv], name);
}

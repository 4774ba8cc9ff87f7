/** Node's options that the library acts on. */

/** The value of each `NAME=VALUE` in NODE_OPTIONS, and then on the command line. */
export function optionValues(name: string): string[] {
  const { env } = require<{ env: Record<string, string | undefined> }>('../node/process');
  const { execArgv } = require<typeof import('../host/node')>('../host/node').commandLine();
  const words = [...(env.NODE_OPTIONS?.split(' ') ?? []), ...execArgv];
  return words.filter((word) => word.startsWith(`${name}=`)).map((word) => word.slice(name.length + 1));
}

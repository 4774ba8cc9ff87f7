/** Node's options that the library acts on. */
import { valuesIn } from '../../base/options';

/** Those in NODE_OPTIONS, and then those on the command line. */
export function optionValues(name: string): string[] {
  const { env } = require<{ env: Record<string, string | undefined> }>('../process');
  const { execArgv } = binding('loop').node.commandLine();
  return valuesIn([...(env.NODE_OPTIONS?.split(' ') ?? []), ...execArgv], name);
}

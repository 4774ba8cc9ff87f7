/** Node's options for this thread: those in NODE_OPTIONS, and then those on the command line. */
export const nodeOptions: NodeOption[] = [];

/** The value of each use of an option. src/api/process/node_options.c has the names. */
export function optionValues(name: string): string[] {
  return nodeOptions.filter((option) => option[0] === name).map((option) => option[1]);
}

export const hasOption = (name: string) => optionValues(name).length > 0;

export const maxHeaderSize = () => Number(optionValues('--max-http-header-size').at(-1) ?? 16 * 1024);

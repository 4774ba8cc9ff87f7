const { parse } = JSON;

/** A JSON module's value. Its syntax error names the file. */
export function parseJson(text: string, name: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    (error as Error).message = `${name}: ${(error as Error).message}`;
    throw error;
  }
}

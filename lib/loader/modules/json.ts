const { parse } = JSON;

/** A JSON module's value. Its syntax error names the file. */
export function parseJson(text: string, name: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    const { message, lineNumber } = error as Error & { lineNumber?: number };
    throw error instanceof SyntaxError ? new SyntaxError(`${name}: ${message} (line ${lineNumber})`) : error;
  }
}

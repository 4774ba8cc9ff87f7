// The parts that the DOM uses of packages whose own types are missing, or need a browser's.

declare module 'xpath' {
  export function parse(expression: string): { evaluate(options: object): unknown };
  export const XPathResult: new (value: unknown, type: number) => object;
}

declare module 'color-name' {
  const colors: Record<string, [red: number, green: number, blue: number] | undefined>;
  export default colors;
}

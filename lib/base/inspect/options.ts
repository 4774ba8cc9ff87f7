export const defaultOptions = Object.seal({
  showHidden: false,
  depth: 2 as number | null,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100 as number | null,
  maxStringLength: 10000 as number | null,
  breakLength: 80,
  compact: 3 as number | boolean,
  sorted: false as boolean | ((a: string, b: string) => number),
  getters: false as boolean | 'get' | 'set',
  numericSeparator: false,
});

export type Stylize = (text: string, style: string) => string;
export type InspectOptions = Partial<typeof defaultOptions> & { stylize?: Stylize };

/** The state of one call of `inspect`. */
export interface Context {
  options: typeof defaultOptions;
  stylize: Stylize;
  /** The objects that are being shown, outermost first. */
  ancestors: object[];
  /** The number of each object that something inside it refers back to. */
  references?: Map<object, number>;
  indentation: number;
  /** The level of the object that was opened last. */
  latestLevel: number;
  /** How much has been printed at each indentation, to cut off output that grows out of all bounds. */
  printed: number[];
  /** Formats a value that lies `level` objects deep, indented by `indent` more. */
  show(value: unknown, level: number, indent: number): string;
}

export const custom = Symbol.for('nodejs.util.inspect.custom');
export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

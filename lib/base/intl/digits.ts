/** The options that say how a number is rounded, and their part of ICU's skeleton. */
import type { OptionReader } from './service';

const ROUNDING_MODES: Record<string, string> = {
  halfExpand: 'half-up',
  ceil: 'ceiling',
  floor: 'floor',
  expand: 'up',
  trunc: 'down',
  halfCeil: 'half-ceiling',
  halfFloor: 'half-floor',
  halfTrunc: 'half-down',
  halfEven: 'half-even',
};
const INCREMENTS = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];

export const NOTATIONS = ['standard', 'scientific', 'engineering', 'compact'];

type Range = [least: number, most: number];

const stem = (required: string, [least, most]: Range) => required.repeat(least) + '#'.repeat(most - least);

function readFraction(options: OptionReader, given: unknown[], [usualLeast, usualMost]: Range): Range {
  const least = options.number('minimumFractionDigits', 0, 100, given[0]);
  const most = options.number('maximumFractionDigits', 0, 100, given[1]) ?? Math.max(usualMost, least ?? 0);
  if (least !== undefined && least > most) throw new RangeError('maximumFractionDigits value is out of range.');
  return [least ?? Math.min(usualLeast, most), most];
}

function readSignificant(options: OptionReader, given: unknown[]): Range {
  const least = options.number('minimumSignificantDigits', 1, 21, given[0]) ?? 1;
  return [least, options.number('maximumSignificantDigits', least, 21, given[1]) ?? 21];
}

function precisionOf(fraction: Range | undefined, significant: Range | undefined, increment: number, priority: string) {
  if (!fraction) return stem('@', significant as Range);
  if (significant)
    return `.${stem('0', fraction)}/${stem('@', significant)}${priority === 'lessPrecision' ? 's' : 'r'}`;
  if (increment === 1) return `.${stem('0', fraction)}`;
  const digits = `${increment}`.padStart(fraction[1] + 1, '0');
  return `precision-increment/${fraction[1] ? `${digits.slice(0, -fraction[1])}.${digits.slice(-fraction[1])}` : digits}`;
}

/** https://tc39.es/ecma402/#sec-setnfdigitoptions. `digits` and `rounding` are for `resolvedOptions`. */
export function readDigits(options: OptionReader, usual: Range, notation: string) {
  const minimumIntegerDigits = options.number('minimumIntegerDigits', 1, 21) ?? 1;
  const [givenFraction, givenSignificant] = ['Fraction', 'Significant'].map((kind) =>
    ['minimum', 'maximum'].map((bound) => options.raw(`${bound}${kind}Digits`)),
  );
  const roundingIncrement = options.number('roundingIncrement', 1, 5000) ?? 1;
  if (!INCREMENTS.includes(roundingIncrement)) throw new RangeError('roundingIncrement value is out of range.');
  const roundingMode = options.pick('roundingMode', Object.keys(ROUNDING_MODES));
  let roundingPriority = options.pick('roundingPriority', ['auto', 'morePrecision', 'lessPrecision']);
  const trailingZeroDisplay = options.pick('trailingZeroDisplay', ['auto', 'stripIfInteger']);

  const [hasFraction, hasSignificant] = [givenFraction, givenSignificant].map((pair) =>
    pair.some((value) => value !== undefined),
  );
  const usesBoth = roundingPriority !== 'auto';
  let significant = usesBoth || hasSignificant ? readSignificant(options, givenSignificant) : undefined;
  let fraction: Range | undefined;
  if (usesBoth || (!hasSignificant && (hasFraction || notation !== 'compact'))) {
    fraction = readFraction(options, givenFraction, usual);
  } else if (!hasSignificant) [fraction, significant, roundingPriority] = [[0, 0], [1, 2], 'morePrecision'];
  if (roundingIncrement !== 1) {
    if (significant || !fraction) throw new TypeError('RoundingType is not fractionDigits');
    if (fraction[0] !== fraction[1]) throw new RangeError('maximumFractionDigits value is out of range.');
  }

  const precision = precisionOf(fraction, significant, roundingIncrement, roundingPriority);
  return {
    skeleton:
      `${precision}${trailingZeroDisplay === 'auto' ? '' : '/w'} rounding-mode-${ROUNDING_MODES[roundingMode]} ` +
      `integer-width/*${'0'.repeat(minimumIntegerDigits)}`,
    digits: {
      minimumIntegerDigits,
      minimumFractionDigits: fraction?.[0],
      maximumFractionDigits: fraction?.[1],
      minimumSignificantDigits: significant?.[0],
      maximumSignificantDigits: significant?.[1],
    },
    rounding: { roundingIncrement, roundingMode, roundingPriority, trailingZeroDisplay },
  };
}

export function notationStem(notation: string, compactDisplay: string): string {
  return notation === 'standard' ? '' : notation === 'compact' ? `compact-${compactDisplay}` : notation;
}

/** Questions about any value. @inert */

/** As the language means it: a function is one too. */
export const isObject = (value: unknown): value is object => Object(value) === value;

export const isNonCallableObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

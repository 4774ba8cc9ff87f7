/** @global node window worker enumerable */
export const structuredClone = binding('ports').structuredClone;

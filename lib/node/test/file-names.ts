export const ENDING = '.{js,cjs,mjs,ts,cts,mts}';

/** The patterns by which `node --test` finds files when it is given none. */
export const USUAL_NAMES = ['**/*{.,-,_}test', '**/test-*', '**/test', '**/test/**/*'].map((name) => name + ENDING);

import instance = require('../process');

/** @global node */
export const process = instance;

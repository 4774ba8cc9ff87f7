import instance = require('../../node/process');

/** @global node */
export const process = instance;

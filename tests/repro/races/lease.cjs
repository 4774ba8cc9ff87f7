// explore: --stall 300ms
const assert = require('node:assert');
const { fixed } = require('./support.cjs');

const expires = Date.now() + 200;
const isValid = () => Date.now() < expires;
if (isValid() && !fixed) assert.ok(isValid(), 'the lease ran out between the check and the use');

const punycode: object = require('punycode/punycode.js');

export = punycode;

import path = require('../path');

export = path;

// ES modules get the same functions.
require('node:module').syncBuiltinESMExports();

import fs = require('./fs');
import { constants } from './os';
import { TLS_CONSTANTS } from './tls/constants';

export = Object.freeze({
  ...constants.dlopen,
  ...constants.errno,
  ...constants.priority,
  ...constants.signals,
  ...fs.constants,
  ...TLS_CONSTANTS,
});

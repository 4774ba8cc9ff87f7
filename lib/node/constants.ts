import fs = require('./fs');
import { constants } from './os';

export = Object.freeze({
  ...constants.dlopen,
  ...constants.errno,
  ...constants.priority,
  ...constants.signals,
  ...fs.constants,
});

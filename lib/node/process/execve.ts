import process = require('../process');
import { invalidArgValue, systemError } from '../../base/errors';
import { validateArray, validateObject, validateString } from '../../base/validate';
import { requireMainThread } from './control';
import { warnOfExperiment } from '../../base/warnings';

const isText = (value: unknown) => typeof value === 'string' && !value.includes('\0');

export function execve(file: string, args: string[] = [], env: object = process.env): never {
  warnOfExperiment('process.execve');
  requireMainThread('Calling process.execve');
  validateString(file, 'execPath');
  validateArray(args, 'args');
  const bad = args.findIndex((arg) => !isText(arg));
  if (bad >= 0) throw invalidArgValue(`args[${bad}]`, args[bad], 'must be a string without null bytes');
  validateObject(env, 'env');
  const variables = Object.entries(env);
  if (!variables.flat().every(isText)) {
    throw invalidArgValue('env', env, 'must be an object with string keys and values without null bytes');
  }
  const words = args.map((arg) => `${arg}\0`).join('');
  const pairs = variables.map(([name, value]) => `${name}=${value}\0`).join('');
  const errno = binding('children').replace(file, '', words, pairs, -1, -1, false, new Int32Array(3));
  throw systemError(errno, 'execve', { path: file });
}

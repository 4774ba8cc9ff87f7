/** Node's errors for a module that cannot be found or loaded. */
import { type CodedError, codedError } from '../../base/errors';
import { hasOption } from '../../base/node-options';
import { warn } from '../../base/warnings';

const from = (importer: string | undefined) => (importer ? ` imported from ${importer}` : '');

export function invalidPackage(folder: string, why: string): CodedError {
  return codedError(Error, 'ERR_INVALID_PACKAGE_CONFIG', `Invalid package config ${folder}/package.json. ${why}`);
}

export function invalidSpecifier(specifier: string, why: string, importer?: string): CodedError {
  return codedError(TypeError, 'ERR_INVALID_MODULE_SPECIFIER', `Invalid module "${specifier}" ${why}${from(importer)}`);
}

export function invalidTarget(field: string, target: unknown, key: string, folder: string): CodedError {
  const isBare = field === 'exports' && typeof target === 'string' && !target.startsWith('./');
  const hint = isBare ? '; targets must start with "./"' : '';
  const message = `Invalid "${field}" target ${JSON.stringify(target)} defined for '${key}' in the package config ${folder}/package.json${hint}`;
  return codedError(Error, 'ERR_INVALID_PACKAGE_TARGET', message);
}

export function notExported(subpath: string, folder: string, importer?: string): CodedError {
  const what =
    subpath === '.' ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
  return codedError(Error, 'ERR_PACKAGE_PATH_NOT_EXPORTED', `${what} in ${folder}/package.json${from(importer)}`);
}

export function importNotDefined(specifier: string, folder: string | undefined, importer: string): CodedError {
  const where = folder ? ` in package ${folder}/package.json` : '';
  const message = `Package import specifier "${specifier}" is not defined${where}${from(importer)}`;
  return codedError(TypeError, 'ERR_PACKAGE_IMPORT_NOT_DEFINED', message);
}

export function importNotFound(what: 'module' | 'package', name: string, importer: string): CodedError {
  return codedError(Error, 'ERR_MODULE_NOT_FOUND', `Cannot find ${what} '${name}'${from(importer)}`);
}

export function requireNotFound(request: string, requireStack: string[]): CodedError {
  const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join('\n- ')}` : '';
  return Object.assign(new Error(`Cannot find module '${request}'${trail}`), {
    code: 'MODULE_NOT_FOUND',
    requireStack,
  });
}

export function withUrl(error: CodedError, url: string): CodedError {
  return Object.defineProperty(error, 'url', { value: url, writable: true, enumerable: true, configurable: true });
}

export function unknownBuiltin(specifier: string): CodedError {
  return codedError(Error, 'ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${specifier}`);
}

/** The errors of a script that only a module's syntax gives. Others, as for `await`, could be a slip in a script. */
export function isModuleSyntax(fault: unknown): boolean {
  return /^(Cannot use .* outside a module|Unexpected token 'export')$/.test((fault as Error).message);
}

/** For a file that must be CommonJS. The warning is written at once, since the error may well end the program. */
export function withHint(fault: unknown, file: string): unknown {
  const advice = 'Set "type": "module" in the nearest package.json, or name the file .mjs.';
  if (isModuleSyntax(fault) && !hasOption('--no-warnings')) {
    binding('loop').write(2, `Warning: Failed to load the ES module: ${file}. ${advice}\n`);
  }
  return fault;
}

export function mainNotFound(folder: string, main: string, request: string): Error {
  const message = `Cannot find module '${main}'. Please verify that the package.json has a valid "main" entry`;
  return Object.assign(new Error(message), {
    code: 'MODULE_NOT_FOUND',
    path: `${folder}/package.json`,
    requestPath: request,
  });
}

export function warnOfInvalidMain(folder: string, main: string): void {
  const advice = 'Please either fix that or report it to the module author';
  warn(`Invalid 'main' field in '${folder}/package.json' of '${main}'. ${advice}`, 'DeprecationWarning', 'DEP0128');
}

/** The prototype of a module's exports while a cycle sees them unfinished. */
export const UNFINISHED: object = new Proxy(
  {},
  {
    get(target, key) {
      if (key in target || key === '__esModule') return Reflect.get(target, key);
      warn(`Accessing non-existent property '${String(key)}' of module exports inside circular dependency`);
      return undefined;
    },
    getPrototypeOf: () => Object.prototype,
  },
);

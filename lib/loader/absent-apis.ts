/** Packages test for these APIs, so they are absent and do not throw. Using one is then an error of the engine's. */
import { IN_A_PAGE, ON_NODE } from './absent-names';

const absent = new Set((binding('loop').scope === 'node' ? ON_NODE : IN_A_PAGE).split(/\s+/));

/** `expression` ends with the use of something that was not there. */
function absentAtEndOf(expression: string): string | undefined {
  const [, owner = '', name] = /(?:([\w$]+|\))\??\.)?([\w$]+)$/.exec(expression) ?? [];
  if (absent.has(`${owner}.${name}`)) return owner ? `${owner}.${name}` : undefined;
  const isGlobal = /^(globalThis|global|window|self)$/.test(owner);
  return absent.has(`${isGlobal ? '.' : '#'}${name}`) && owner ? name : undefined;
}

/** The name of the API whose use made the engine throw this. `before` is the source up to the error's place. */
export function findAbsent(message: string, before: () => string): string | undefined {
  const [, global] = /^(\w+) is not defined$/.exec(message) ?? [];
  if (global) return absent.has(`.${global}`) ? global : undefined;
  const [, module, name] =
    /^The requested module '(?:node:)?(.*)' does not provide an export named '(\w+)'$/.exec(message) ?? [];
  if (module) return absent.has(`${module}.${name}`) ? `${module}.${name}` : undefined;
  const [, callee] = /^(.*) is not a (?:function|constructor)$/.exec(message) ?? [];
  if (callee)
    return absentAtEndOf(
      callee.replace(
        /require\(\.\.\.\)/,
        () => /require\(['"](?:node:)?(\w+)['"]\)[^'"]*$/.exec(before())?.[1] ?? 'require',
      ),
    );
  return absentAtEndOf(before().replace(/\.\w*$/, ''));
}

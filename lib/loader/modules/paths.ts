/** The little that loaders need of paths and file URLs, which spares them `node:path` and `URL`. */

export function dirname(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash > 0 ? path.slice(0, slash) : slash === 0 ? '/' : '.';
}

/** The absolute and normal form of `path`, seen from `folder`, which is both already. */
export function join(folder: string, path: string): string {
  let result = path[0] === '/' || folder === '/' ? '' : folder;
  if (path.startsWith('./') && !path.endsWith('/') && !path.includes('/.') && !path.includes('//')) {
    return result + path.slice(1);
  }
  for (const part of path.split('/')) {
    if (part === '..') result = result.slice(0, Math.max(0, result.lastIndexOf('/')));
    else if (part !== '' && part !== '.') result += `/${part}`;
  }
  return result || '/';
}

export function isRelative(specifier: string): boolean {
  return specifier.startsWith('./') || specifier.startsWith('../') || specifier === '.' || specifier === '..';
}

/** Whether it can only mean a folder. */
export function namesFolder(specifier: string): boolean {
  const last = specifier.slice(specifier.lastIndexOf('/') + 1);
  return last === '' || last === '.' || last === '..';
}

const percentEncode = escape;

/** Whether it means the same in a path and in a URL. This is many times quicker than a regular expression. */
export function isPlain(text: string): boolean {
  return percentEncode(text).length === text.length;
}

const urls = () => binding('loop').node.urls();

export function urlOfPath(path: string): string {
  return path[0] === '/' && isPlain(path) ? `file://${path}` : urls().pathToFileURL(path).href;
}

export function pathOfUrl(url: string): string {
  const isSimple = url.startsWith('file:///') && isPlain(url.slice(7));
  return isSimple ? url.slice(7) : urls().fileURLToPath(url);
}

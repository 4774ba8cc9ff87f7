import process = require('../process');

const system = binding('system');

let isBuilt = false;

/** @global node */
export class Navigator {
  constructor() {
    if (isBuilt) throw require<typeof import('../../base/errors')>('../../base/errors').illegalConstructor();
    isBuilt = true;
  }

  get hardwareConcurrency() {
    return system.parallelism();
  }

  get language() {
    return require<typeof import('../../base/intl/service')>('../../base/intl/service').defaultLocale();
  }

  get languages() {
    return Object.freeze([this.language]);
  }

  get userAgent() {
    return `Node.js/${Number.parseInt(process.versions.node, 10)}`;
  }

  get platform() {
    return `${system.kernelName()} ${system.machine()}`;
  }
}

/** @global node enumerable */
export const navigator = new Navigator();

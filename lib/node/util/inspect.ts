import { inspect } from '../../base/inspect/inspect';
import { validateObject } from '../../base/validate';

export { inspect };

Object.defineProperty(inspect, 'defaultOptions', {
  configurable: false,
  set(options: unknown) {
    validateObject(options, 'options');
    Object.assign(inspect.defaultOptions, options);
  },
});

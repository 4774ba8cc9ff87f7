import { exportLate } from '../base/late';

const tty = {
  isatty: (fd: unknown) =>
    typeof fd === 'number' && fd >> 0 === fd && fd >= 0 && binding('system').descriptorKind(fd) === 'terminal',
};

// Most packages want `isatty` alone, which needs no streams.
exportLate(tty, (): typeof import('./process/terminal-input') => require('./process/terminal-input'), ['ReadStream']);
exportLate(tty, (): typeof import('./process/terminal-output') => require('./process/terminal-output'), [
  'WriteStream',
]);

export = tty;

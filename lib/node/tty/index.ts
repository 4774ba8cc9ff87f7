import { exportLate } from '../../base/late';

const tty = {
  isatty: (fd: unknown) =>
    typeof fd === 'number' && fd >> 0 === fd && fd >= 0 && binding('system').descriptorKind(fd) === 'terminal',
};

// Most packages want `isatty` alone, which needs no streams.
exportLate(tty, (): typeof import('./terminal-input') => require('./terminal-input'), ['ReadStream']);
exportLate(tty, (): typeof import('./terminal-output') => require('./terminal-output'), ['WriteStream']);

export = tty;

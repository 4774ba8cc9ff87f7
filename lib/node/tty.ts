import { exportLate } from '../internal/late';

const tty = {
  isatty: (fd: unknown) =>
    typeof fd === 'number' && fd >> 0 === fd && fd >= 0 && binding('system').descriptorKind(fd) === 'terminal',
};

// Most packages want `isatty` alone, which needs no streams.
exportLate(
  tty,
  (): typeof import('../internal/process/terminal-input') => require('../internal/process/terminal-input'),
  ['ReadStream'],
);
exportLate(
  tty,
  (): typeof import('../internal/process/terminal-output') => require('../internal/process/terminal-output'),
  ['WriteStream'],
);

export = tty;

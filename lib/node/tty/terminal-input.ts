import { Socket } from '../net/socket';
import { errnoError } from '../../base/errors';
import { inputOptions } from './stdio';
import { validateTerminal } from './terminal-output';

export class ReadStream extends Socket {
  isRaw = false;
  isTTY = true;
  #descriptor: number;

  constructor(fd: number, options?: object) {
    validateTerminal(fd);
    super({ readableHighWaterMark: 0, ...options, ...inputOptions(fd) });
    this.#descriptor = fd;
  }

  setRawMode(raw: unknown): this {
    const errno = binding('system').setRawMode(this.#descriptor, Boolean(raw));
    if (errno < 0) this.emit('error', errnoError(errno, 'setRawMode'));
    else this.isRaw = Boolean(raw);
    return this;
  }
}

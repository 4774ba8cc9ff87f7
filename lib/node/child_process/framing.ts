/** How messages are laid out on a channel. Both forms are Node's, so either side may be Node. */
import type { Socket } from '../net/socket';

export interface Framing {
  write(message: unknown): string | Uint8Array;
  read(socket: Socket, receive: (message: unknown) => void): void;
}

/** A line of JSON each. */
const json: Framing = {
  write: (message) => `${JSON.stringify(message)}\n`,
  read(socket, receive) {
    let partial = '';
    socket.setEncoding('utf8');
    socket.on('data', (text: string) => {
      const lines = text.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() as string;
      for (const line of lines) receive(JSON.parse(line));
    });
  },
};

export const framingOf = (serialization: string | undefined): Framing =>
  serialization === 'advanced' ? require<typeof import('./advanced')>('./advanced').advanced : json;

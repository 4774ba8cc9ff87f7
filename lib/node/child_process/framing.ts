/** How messages are laid out on a channel. Both forms are Node's, so either side may be Node. */
import { Buffer } from '../buffer';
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

const LENGTH_SIZE = 4;

const v8 = (): { serialize(value: unknown): Buffer; deserialize(bytes: Buffer): unknown } => require('../v8');

/** A length, and then V8's serialization. */
const advanced: Framing = {
  write(message) {
    const body = v8().serialize(message);
    const length = Buffer.alloc(LENGTH_SIZE);
    length.writeUInt32BE(body.length);
    return Buffer.concat([length, body]);
  },
  read(socket, receive) {
    let chunks: Buffer[] = [];
    let size = 0;
    let needed = LENGTH_SIZE;
    socket.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size < needed) return;
      let rest = Buffer.concat(chunks);
      for (;;) {
        needed = LENGTH_SIZE + (rest.length < LENGTH_SIZE ? 0 : rest.readUInt32BE());
        if (rest.length < needed) break;
        receive(v8().deserialize(rest.subarray(LENGTH_SIZE, needed)));
        rest = rest.subarray(needed);
      }
      chunks = [rest];
      size = rest.length;
    });
  },
};

export const framingOf = (serialization: string | undefined) => (serialization === 'advanced' ? advanced : json);

/** `serialization: 'advanced'`: a length, and then V8's form of the message. */
import { Buffer } from '../buffer';
import { DefaultDeserializer } from '../v8/deserializer';
import { DefaultSerializer } from '../v8/serializer';
import type { Framing } from './framing';

const LENGTH_SIZE = 4;

/** On a channel, a host object starts with this if it is a view. Node sends any other as a plain object. */
const VIEW = 0;

const { _writeHostObject: writeView } = DefaultSerializer.prototype;
const { _readHostObject: readView } = DefaultDeserializer.prototype;

function decode(bytes: Buffer): unknown {
  const reader = new DefaultDeserializer(bytes);
  reader._readHostObject = () => (reader.readUint32() === VIEW ? readView?.call(reader) : reader.readValue());
  reader.readHeader();
  return reader.readValue();
}

export const advanced: Framing = {
  write(message) {
    const writer = new DefaultSerializer();
    writer._writeHostObject = (view) => {
      writer.writeUint32(VIEW);
      writeView?.call(writer, view);
    };
    writer.writeRawBytes(new Uint8Array(LENGTH_SIZE));
    writer.writeHeader();
    writer.writeValue(message);
    const bytes = writer.releaseBuffer();
    bytes.writeUInt32BE(bytes.length - LENGTH_SIZE);
    return bytes;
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
        receive(decode(rest.subarray(LENGTH_SIZE, needed)));
        rest = rest.subarray(needed);
      }
      chunks = [rest];
      size = rest.length;
    });
  },
};

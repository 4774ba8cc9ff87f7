import { AsyncLoop } from '../../base/async-loop';
import type { Blob } from '../../web/blob';
import { TextDecoder } from '../../web/encoding';
import { Buffer } from '../buffer';

type Source = AsyncIterable<string | Uint8Array>;

export async function blob(source: Source): Promise<Blob> {
  const chunks = [];
  for await (const chunk of new AsyncLoop(source).values) chunks.push(chunk);
  return new (require<typeof import('../../web/blob')>('../../web/blob').Blob)(chunks);
}

export async function arrayBuffer(source: Source): Promise<ArrayBuffer> {
  return (await blob(source)).arrayBuffer();
}

export async function bytes(source: Source): Promise<Uint8Array> {
  return new Uint8Array(await arrayBuffer(source));
}

export async function buffer(source: Source): Promise<Buffer> {
  return Buffer.from(await arrayBuffer(source));
}

export async function text(source: Source): Promise<string> {
  const decoder = new TextDecoder();
  let whole = '';
  const input = new AsyncLoop(source);
  for await (const chunk of input.values) {
    input.enter();
    whole += typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true });
  }
  return whole + decoder.decode();
}

export async function json(source: Source): Promise<unknown> {
  return JSON.parse(await text(source));
}

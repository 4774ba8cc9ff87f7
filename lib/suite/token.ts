/** A test's replay token: its file and its id, ahead of the token of an order. docs/formats.md has the grammar. */
import type { Test } from './survey';
import { Problem } from './system';

export interface TestToken {
  file: string;
  id: string;
  order: string;
}

export function writeToken({ file, id }: Test, order: string): string {
  const escaped = encodeURIComponent(file).replace(/[!'()*~]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `t1:${escaped.replaceAll('%2F', '/')}:${id}:${order}`;
}

export function readToken(text: string): TestToken {
  const [, file, id, order] = /^t1:((?:[^:%]|%[0-9a-f]{2})*):(\w+):(.*)$/i.exec(text) ?? [];
  try {
    if (order) return { file: decodeURIComponent(file), id, order };
  } catch {
    // Its path is no UTF-8.
  }
  throw new Problem("the replay token is damaged, or is not one of rondo test, which start with 't1:'.");
}

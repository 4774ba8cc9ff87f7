/** Adds text to a program, between marks, so that `Function.prototype.toString` and stacks can leave it out. */
import type { Insertion } from '../compile';

// The space keeps a slash just ahead from starting a line comment. src/engine/compile.c looks for this mark.
const OPEN = ' /*<rondo*/';
const CLOSE = '/*rondo>*/';

/** Collects insertions that nest. Add those of an inner node first. */
export class Edits {
  readonly #openings: Insertion[] = [];
  readonly #closings: Insertion[] = [];

  open(offset: number, text: string): void {
    this.#openings.push([offset, text]);
  }

  close(offset: number, text: string): void {
    this.#closings.push([offset, text]);
  }

  /** At one offset, what ends there is closed from the inside out, and then what starts is opened from the outside in. */
  list(): Insertion[] {
    return [...this.#closings, ...this.#openings.toReversed()].sort((first, second) => first[0] - second[0]);
  }
}

export function insert(source: string, insertions: Insertion[]): string {
  const pieces = [];
  let done = 0;
  for (const [offset, added] of insertions) {
    pieces.push(source.slice(done, offset), OPEN, added, CLOSE);
    done = offset;
  }
  return pieces.join('') + source.slice(done);
}

/** `text` may end inside an insertion. One rewrite may have inserted into the text of another. */
export function withoutInsertions(text: string): string {
  const [first, ...rest] = text.split(OPEN);
  let kept = first.replaceAll(CLOSE, '');
  let depth = 0;
  for (const piece of rest) {
    const parts = piece.split(CLOSE);
    kept += parts.slice(++depth).join('');
    depth = Math.max(0, depth - parts.length + 1);
  }
  return kept;
}

/** A column of a rewritten line, in the line as it was written. */
export function writtenColumn(text: string | undefined, column: number): number {
  return text === undefined ? column : withoutInsertions(text.slice(0, column - 1)).length + 1;
}

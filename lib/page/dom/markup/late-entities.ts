/**
 * What parse5 gets in place of `entities/decode`, whose table takes longer to build than a small page takes to run.
 * tools/build-library.mjs makes the swap.
 */
import { exportLate } from '../../../base/late';

interface Decoder {
  startEntity(mode: number): void;
  write(text: string, offset: number): number;
  end(): number;
}

type Emit = (codePoint: number, consumed: number) => void;

interface Entities {
  DecodingMode: object;
  HtmlEntityDecoder: new (emit: Emit) => Decoder;
}

const entities = () => require<Entities>('entities/decode');
exportLate(exports, entities, ['DecodingMode']);

export class HtmlEntityDecoder implements Decoder {
  #decoder: Decoder | undefined;

  constructor(readonly emit: Emit) {}

  startEntity(mode: number): void {
    this.#decoder ??= new (entities().HtmlEntityDecoder)(this.emit);
    this.#decoder.startEntity(mode);
  }

  write(text: string, offset: number): number {
    return (this.#decoder as Decoder).write(text, offset);
  }

  end(): number {
    return (this.#decoder as Decoder).end();
  }
}

import type { Insertion, SourceKind } from './compile';

export function slowAwaits(_source: string, _kind: SourceKind): Insertion[] {
  return [];
}

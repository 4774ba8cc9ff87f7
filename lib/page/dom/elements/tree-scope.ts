import type { Element } from './element';
import { dom } from '../tree/native';
import type { Node } from '../tree/node';

/** What documents and shadow roots have in common. */
export class TreeScope {
  get activeElement(): Element | null {
    return require<typeof import('../interaction/focus')>('../interaction/focus').activeElementIn(
      this as unknown as Node,
    );
  }

  get styleSheets(): object {
    return require<typeof import('../style/sheets')>('../style/sheets').sheetListOf(this as unknown as Node);
  }

  get adoptedStyleSheets(): object[] {
    return (dom.stateOf<{ adopted: object[] }>(this as unknown as Node).adopted ??= []);
  }

  set adoptedStyleSheets(sheets: Iterable<object>) {
    dom.stateOf<{ adopted: object[] }>(this as unknown as Node).adopted = [...sheets];
  }
}

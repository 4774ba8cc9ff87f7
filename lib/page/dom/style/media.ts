/** Media queries, for a screen that never changes. */
import { defineEventHandlers, EventTarget } from '../../../web/events';
import { defineInterface } from '../../../web/webidl';
import { VIEWPORT } from '../../page-state';

const FEATURES: Record<string, string | number | undefined> = {
  ...VIEWPORT,
  orientation: 'landscape',
  hover: 'hover',
  'any-hover': 'hover',
  pointer: 'fine',
  'any-pointer': 'fine',
  'prefers-color-scheme': 'light',
  'prefers-reduced-motion': 'no-preference',
  'prefers-contrast': 'no-preference',
  'forced-colors': 'none',
};

const PIXELS_PER_EM = 16;

function hasFeature(test: string): boolean {
  const [, bound, name, operator, text] = /^(?:(min|max)-)?([a-z-]+)\s*(?:(:|[<>]?=|[<>])\s*(.+))?$/.exec(test) ?? [];
  const actual = FEATURES[name];
  if (text === undefined) return actual !== undefined && actual !== 'none' && actual !== 'no-preference';
  if (typeof actual !== 'number') return actual === text;
  const difference = actual - Number.parseFloat(text) * (text.endsWith('em') ? PIXELS_PER_EM : 1);
  const relation = bound === 'min' ? '>=' : bound === 'max' ? '<=' : operator.replace(':', '=');
  return !Number.isNaN(difference) && relation.includes(difference === 0 ? '=' : difference > 0 ? '>' : '<');
}

export function matchesMedia(queries: string): boolean {
  return queries
    .toLowerCase()
    .split(',')
    .some((query) => {
      const [, modifier, rest] = /^\s*(not |only )?(.*)$/s.exec(query) as RegExpExecArray;
      const holds = rest.split(/\band\b/).every((part) => {
        const term = part.trim();
        return term[0] === '(' ? hasFeature(term.slice(1, -1).trim()) : ['', 'all', 'screen'].includes(term);
      });
      return holds !== (modifier === 'not ');
    });
}

/** @global window */
export class MediaQueryList extends EventTarget {
  #media: string;

  constructor(media: string) {
    super();
    this.#media = media;
  }

  get media(): string {
    return this.#media;
  }

  get matches(): boolean {
    return matchesMedia(this.#media);
  }

  addListener(listener: EventCallback): void {
    this.addEventListener('change', listener);
  }

  removeListener(listener: EventCallback): void {
    this.removeEventListener('change', listener);
  }
}
defineEventHandlers(MediaQueryList.prototype, ['change']);
defineInterface(MediaQueryList);

/** @global window enumerable */
export function matchMedia(queries: string): MediaQueryList {
  return new MediaQueryList(`${queries}`);
}

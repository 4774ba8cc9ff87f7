/** What is shown is what the address says after its `#`, so that a link, a reload and the Back button all work. */
import { languageOf } from './words';

type Changes = Record<string, string | number | undefined>;

const root = document.documentElement;
let fields = new URLSearchParams();
let draw = () => {};
let timer: number | undefined;

export function inAddress(name: string): string | undefined {
  return fields.get(name) ?? undefined;
}

function write(): void {
  clearTimeout(timer);
  history.replaceState(null, '', `#${fields}`);
}

/** Notes what is already shown. */
export function noteInAddress(changes: Changes): void {
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) fields.delete(name);
    else fields.set(name, String(value));
  }
  // Browsers refuse to change the address many times a second.
  clearTimeout(timer);
  timer = setTimeout(write, 50);
}

function read(): void {
  clearTimeout(timer);
  fields = new URLSearchParams(location.hash.slice(1));
  root.lang = languageOf([inAddress('lang') ?? '', ...navigator.languages]);
  root.dataset.theme = inAddress('theme') ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  draw();
}

export function changeSetting(name: 'lang' | 'theme', value: string): void {
  noteInAddress({ [name]: value });
  write();
  read();
}

/** Goes to another view, from which Back returns. */
export function navigate(changes: Changes): void {
  write();
  history.pushState(null, '');
  noteInAddress({ run: undefined, order: undefined, step: undefined, ...changes });
  write();
  read();
}

/** Calls `drawPage` now, and whenever the address asks for something else. */
export function followAddress(drawPage: () => void): void {
  draw = drawPage;
  addEventListener('hashchange', read);
  read();
}

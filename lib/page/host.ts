/** The browser host's side of lib/base/host.ts. Workers use all but `start`, so the page is loaded late. */
import type { Program } from '../base/host';

export function start(program: Program): void {
  require<typeof import('./page')>('./page').openPage(program);
}

const report = () => require<typeof import('./report')>('./report');

export function uncaught(error: unknown): void {
  report().reportUncaught(error);
}

export function rejections(unhandled: [Promise<unknown>, unknown][], handled: Promise<unknown>[]): void {
  report().reportRejections(unhandled, handled);
}

export function runTimerSource(source: string): void {
  require<typeof import('../loader/compile')>('../loader/compile').runScript(source, '[timer]');
}

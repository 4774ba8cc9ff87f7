/** The browser host's side of lib/host/contract.ts. Workers use all but `start`, so the page is loaded late. */
import type { Program } from './contract';

export function start(program: Program): void {
  require<typeof import('../web/page')>('../web/page').openPage(program);
}

const report = () => require<typeof import('../web/report')>('../web/report');

export function uncaught(error: unknown): void {
  report().reportUncaught(error);
}

export function rejections(unhandled: [Promise<unknown>, unknown][], handled: Promise<unknown>[]): void {
  report().reportRejections(unhandled, handled);
}

export function runTimerSource(source: string): void {
  require<typeof import('../internal/compile')>('../internal/compile').runScript(source, '[timer]');
}

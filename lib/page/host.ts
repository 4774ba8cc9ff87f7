/** The browser host's side of lib/base/host.ts. Workers use all but `start`, so the page is loaded late. */
import type { HostServices, Program } from '../base/host';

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

export function writeFailed(_descriptor: 1 | 2, errno: number): void {
  const { systemError }: typeof import('../base/errors') = require('../base/errors');
  binding('loop').refuse(`output was lost: ${systemError(errno, 'write').message}.`);
}

export const fetchTransport: HostServices['fetchTransport'] = () => require('./network/fetch-transport');
export const webSocketUpgrade: HostServices['webSocketUpgrade'] = () =>
  require<typeof import('./network/lines/upgrade')>('./network/lines/upgrade').upgrade;

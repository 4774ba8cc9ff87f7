import { readText } from '../internal/files';
import type { Program } from './contract';

const loop = binding('loop');

export function start(program: Program): void {
  const global = globalThis as Record<string, unknown>;
  if (!('console' in global)) global.console = { log: (...args: unknown[]) => loop.write(1, `${args.join(' ')}\n`) };
  new Function('require', program.source ?? readText(program.path))((id: string) => require(`node/${id.replace('node:', '')}`));
}

export function uncaught(error: unknown): void {
  loop.printFailure(`${error}\n${(error as Error)?.stack}\n`);
  loop.stop(1);
}

export function rejections(unhandled: [Promise<unknown>, unknown][]): void {
  if (unhandled.length > 0) uncaught(unhandled[0][1]);
}

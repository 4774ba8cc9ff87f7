/** The programs that ask about processes, or signal them. The real ones know nothing of the simulation's. */
import fs = require('../../fs');
import process = require('../../process');
import type { Program } from '../../../base/host';
import { kill, pgrep, pkill } from './kill';
import { ps } from './ps';

/** src/world/simulated/processes/command.c has these names too. */
const TOOLS = { kill, pgrep, pkill, ps };

export function runTool(name: keyof typeof TOOLS, args: string[], stdio: number[]): number {
  const { status, output, errors } = TOOLS[name]([...args]);
  try {
    if (output) fs.writeFileSync(stdio[1], output);
    if (errors) fs.writeFileSync(stdio[2], errors);
  } catch {
    return 1;
  }
  return status;
}

export function start({ path, args }: Program): void {
  process.exit(runTool(path.slice(path.lastIndexOf('/') + 1) as keyof typeof TOOLS, args, [0, 1, 2]));
}
